// Processes that are hard to stop. Each appends to the file `log` until it is ended, or for a minute at most.
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int log_fd;
static time_t deadline;

static int mark(void) { return write(log_fd, "x", 1) == 1 && time(NULL) < deadline; }

static void *keep_marking(void *unused) {
  while (mark()) usleep(200);
  return unused;
}

int main(int argc, char **argv) {
  const char *way = argc > 1 ? argv[1] : "";
  pthread_t thread;
  log_fd = open("log", O_WRONLY | O_CREAT | O_APPEND, 0600);
  deadline = time(NULL) + 60;
  for (int number = 1; number < 32; number++)
    if (number != SIGCHLD) signal(number, SIG_IGN);

  // Never more than two are alive, and none keeps its pid or its session.
  if (!strcmp(way, "hop"))
    for (int hops = 0; hops < 20000 && mark() && fork() == 0; hops++) setsid(), usleep(100);
  if (!strcmp(way, "fork"))
    while (mark()) fork() == 0 ? _exit(mark()) : (void)wait(NULL);
  if (!strcmp(way, "vfork")) {
    pthread_create(&thread, NULL, keep_marking, NULL);
    if (vfork() == 0) sleep(60), _exit(0);
  }
  if (!strcmp(way, "headless")) pthread_create(&thread, NULL, keep_marking, NULL), pthread_exit(NULL);
  if (!strcmp(way, "exec")) pthread_create(&thread, NULL, keep_marking, NULL), execl("/bin/true", "true", NULL);
  if (!strcmp(way, "stay")) keep_marking(NULL);
}
