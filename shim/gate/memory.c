#include "memory.h"
#include <sys/uio.h>

// A block never spans two pages, so it is readable whole or not at all.
enum { SMALL_BLOCK = 512, LARGE_BLOCK = 4096, KEPT_BLOCKS = 8 };
enum { LONGEST_ARGUMENT = 32 * 65536, MOST_ARGUMENT_BYTES = 6 << 20 };

static struct block {
  uint64_t start;
  size_t length;
  char bytes[LARGE_BLOCK];
} blocks[KEPT_BLOCKS];
static size_t loaded, word_size;
static int owner;

void memory_select(int thread, bool is_32_bit) {
  owner = thread;
  word_size = is_32_bit ? 4 : 8;
  loaded = 0;
}

size_t pointer_size(void) { return word_size; }

static int fetch(struct block *block) {
  struct iovec here = {block->bytes, block->length}, there = {(void *)(uintptr_t)block->start, block->length};
  if (process_vm_readv(owner, &here, 1, &there, 1, 0) == (ssize_t)block->length) return 0;
  if (errno == EFAULT || errno == ESRCH) return errno;
  // Some containers forbid that call and allow the file.
  int fd = proc_open(O_RDONLY, SHORT_TEXT("%d/mem", owner));
  if (fd < 0) return errno == ENOENT ? ESRCH : EPERM;
  bool is_whole = pread(fd, block->bytes, block->length, (off_t)block->start) == (ssize_t)block->length;
  close(fd);
  return is_whole ? 0 : EFAULT;
}

// The bytes from `address` to the end of its block.
static int view(uint64_t address, const char **bytes, size_t *length) {
  struct block *block = NULL;
  for (size_t i = 0; i < loaded && i < KEPT_BLOCKS; i++)
    if (address - blocks[i].start < blocks[i].length) block = &blocks[i];
  if (!block) {
    block = &blocks[loaded % KEPT_BLOCKS];
    size_t to_page_end = LARGE_BLOCK - address % LARGE_BLOCK;
    // Most calls need one short path.
    block->start = loaded ? address - address % LARGE_BLOCK : address;
    block->length = loaded ? LARGE_BLOCK : to_page_end < SMALL_BLOCK ? to_page_end : SMALL_BLOCK;
    int error = fetch(block);
    if (error) return block->length = 0, error;
    loaded++;
  }
  *bytes = block->bytes + (address - block->start);
  *length = block->length - (address - block->start);
  return 0;
}

int read_memory(uint64_t address, void *into, size_t length) {
  for (size_t done = 0, part; done < length; done += part) {
    const char *bytes;
    int error = view(address + done, &bytes, &part);
    if (error) return error;
    if (part > length - done) part = length - done;
    memcpy((char *)into + done, bytes, part);
  }
  return 0;
}

int read_pointer(uint64_t address, uint64_t *pointer) {
  *pointer = 0;
  return read_memory(address, pointer, word_size);
}

// `limit` counts the NUL.
static int append_string(uint64_t address, struct buffer *into, size_t limit) {
  for (size_t done = 0, part; done < limit; done += part) {
    const char *bytes;
    int error = view(address + done, &bytes, &part);
    if (error) return error;
    if (part > limit - done) part = limit - done;
    const char *end = memchr(bytes, 0, part);
    buffer_add(into, bytes, end ? (size_t)(end + 1 - bytes) : part);
    if (end) return 0;
  }
  return E2BIG;
}

int read_path(uint64_t address, char into[PATH_MAX]) {
  static struct buffer path;
  path.length = 0;
  int error = append_string(address, &path, PATH_MAX);
  if (!error) memcpy(into, path.bytes, path.length);
  return error == E2BIG ? ENAMETOOLONG : error;
}

int read_strings(uint64_t address, struct buffer *into, size_t *count) {
  size_t start = into->length;
  for (*count = 0; address; ++*count) {
    uint64_t string;
    int error = read_pointer(address + *count * word_size, &string);
    if (error || !string) return error;
    if ((error = append_string(string, into, LONGEST_ARGUMENT))) return error;
    if (into->length - start + *count * word_size > MOST_ARGUMENT_BYTES) return E2BIG;
  }
  return 0;
}
