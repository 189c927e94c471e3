// The programs that stay in the background and run commands for their clients.

interface BuildDaemon {
  /** Its command line has one of these words, followed by an argument's end or by one of ` :./`. */
  words: string[];
  /** The words that it has only while it does nothing but serve clients, if `words` are not those. */
  idleWords?: string[];
  listens: 'tcp' | 'unix';
  /** What it adds to its socket's path when it binds it. Its other sockets are not for its clients. */
  boundSuffix?: RegExp;
  /** The error on which its client starts a daemon of its own, or does the work itself. */
  absence: 'ECONNREFUSED' | 'ENOENT';
  /** For a client that would kill a daemon that it cannot reach: its program's name, and what to do instead. */
  killer?: { client: RegExp; advice: string };
}

const BUILD_DAEMONS: BuildDaemon[] = [
  { words: ['org.gradle.launcher.daemon.bootstrap.GradleDaemon'], listens: 'tcp', absence: 'ECONNREFUSED' },
  { words: ['org.mvndaemon.mvnd.common.MavenDaemon'], listens: 'tcp', absence: 'ECONNREFUSED' },
  {
    words: ['A-server.jar'],
    listens: 'tcp',
    absence: 'ECONNREFUSED',
    killer: { client: /^bazel/, advice: 'Run `bazel --output_base=FOLDER …` with a folder of your own.' },
  },
  { words: ['sbt-launch', 'xsbt.boot.Boot'], idleWords: ['--detach-stdio'], listens: 'unix', absence: 'ECONNREFUSED' },
  { words: ['nx/src/daemon/server/start.js', 'nx/dist/daemon/server/start.js'], listens: 'unix', absence: 'ENOENT' },
  { words: ['spring server'], idleWords: ['spring server', 'spring app'], listens: 'unix', absence: 'ECONNREFUSED' },
  // On ECONNREFUSED, ssh would delete the master's socket.
  { words: ['ssh'], idleWords: ['[mux]'], listens: 'unix', boundSuffix: /\.[A-Za-z0-9]{16}$/, absence: 'ENOENT' },
];

/** The entries of a gate's policy by which it spots them. */
export const DAEMON_WORDS: string[] = BUILD_DAEMONS.flatMap(({ words, idleWords = words, listens }) => [
  ...words.map((word) => `${listens}-daemon=${word}`),
  ...idleWords.map((word) => `idle-daemon=${word}`),
]);

/** Whether an argument is this word, a path with it, or a title that begins with it. */
function isMarkedBy(argument: string, word: string): boolean {
  if (argument.startsWith(word)) return /^(?:$|[ :.])/.test(argument.slice(word.length));
  return argument.endsWith(`/${word}`) || argument.includes(`/${word}.`) || argument.includes(`/${word}/`);
}

/** The build daemons that a process with these arguments may be. */
export function buildDaemonsOf(argv: string[]): BuildDaemon[] {
  return BUILD_DAEMONS.filter(({ words }) => words.some((word) => argv.some((argument) => isMarkedBy(argument, word))));
}
