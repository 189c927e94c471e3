// interrupted interrupt|restart COUNT: prints how many of that many write-opens failed with EINTR under a 1 kHz timer.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static void ignore(int signal) { (void)signal; }

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  struct sigaction action = {.sa_handler = ignore, .sa_flags = strcmp(argv[1], "restart") ? 0 : SA_RESTART};
  sigaction(SIGALRM, &action, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
  long failures = 0;
  for (long left = atol(argv[2]); left > 0; left--) {
    int fd = open("file", O_WRONLY | O_CREAT, 0600);
    if (fd >= 0) close(fd);
    else if (errno == EINTR) failures++;
    else return perror("file"), 1;
  }
  printf("%ld\n", failures);
}
