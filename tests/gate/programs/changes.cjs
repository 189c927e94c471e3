// Takes a list of changes on each line, makes them as fast as it can, and prints how each went.
const fs = require('node:fs');

const CHANGES = {
  write: (path) => fs.writeFileSync(path, 'x'),
  create: (path) => fs.writeFileSync(path, 'x', { flag: 'wx' }),
  append: (path) => fs.closeSync(fs.openSync(path, fs.constants.O_WRONLY)),
  chmod: (path) => fs.chmodSync(path, 0o775),
  mkdir: (path) => fs.mkdirSync(path),
  rmdir: (path) => fs.rmdirSync(path),
  unlink: (path) => fs.unlinkSync(path),
  rename: (path, other) => fs.renameSync(path, other),
  link: (path, other) => fs.linkSync(path, other),
  symlink: (path, other) => fs.symlinkSync(path, other),
  read: (path) => fs.readFileSync(path),
  update: (path) => fs.closeSync(fs.openSync(path, 'r+')),
  cd: (path) => process.chdir(path),
};

function attempt([name, ...paths]) {
  try {
    CHANGES[name](...paths);
    return 'done';
  } catch (error) {
    return error.code;
  }
}

require('node:readline')
  .createInterface(process.stdin)
  .on('line', (line) => console.log(JSON.stringify(JSON.parse(line).map(attempt))));
