#include "terminal.h"
#include "streams.h"
#include <termios.h>

static int outer = -1, inner = -1;
static struct termios settings;

bool adopt_terminal(int persons_terminal) {
  if (setsid() < 0 || ioctl(STDIN_FILENO, TIOCSCTTY, 0) < 0) return false;
  // The session would lose its terminal when the last descriptor closed.
  inner = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
  if (tcgetattr(persons_terminal, &settings) < 0) return true;
  outer = persons_terminal;
  tcsetattr(STDIN_FILENO, TCSANOW, &settings);
  return true;
}

void take_foreground(void) {
  setpgid(0, 0);
  tcsetpgrp(STDIN_FILENO, getpid());
}

void reclaim_foreground(void) { tcsetpgrp(inner, getpid()); }

void restore_terminal(void) {
  // Off: mouse and focus reports, bracketed paste, the kitty keyboard, the alternate screen, colours. On: the cursor.
  static const char PLAIN_MODES[] = "\033[?1000;1002;1003;1004;1006;2004l\033[<u\033[?1047l\033[m\033[?25h";
  struct termios now;
  // Only the shim's raw mode has no signal keys. Any other settings are those of a shell that has taken over.
  if (outer < 0 || tcgetattr(outer, &now) < 0 || now.c_lflag & ISIG) return;
  tcsetattr(outer, TCSANOW, &settings);
  write_briefly(outer, PLAIN_MODES, sizeof PLAIN_MODES - 1);
}
