// Gives one test other deadlines than the product's, by rewriting them in that test's own copy of the built files.
// The product has no setting for them, so an agent has none either.
import fs from 'node:fs';
import { join } from 'node:path';

/** A rename leaves a gate that runs already with the deadlines that it has. */
function replaceFile(file, content) {
  fs.writeFileSync(`${file}.new`, content, { mode: fs.statSync(file).mode });
  fs.renameSync(`${file}.new`, file);
}

/** `name` is that of a `DEADLINE` in shim/gate. */
export function setGateDeadline(gate, name, ms) {
  const bytes = fs.readFileSync(gate);
  const label = Buffer.alloc(32);
  label.write(`deadline ${name}`);
  const at = bytes.indexOf(label);
  if (at < 0) throw new Error(`the gate has no deadline ${name}`);
  bytes.writeInt32LE(ms, at + label.length);
  replaceFile(gate, bytes);
}

/** In a bundle, each module begins with a comment that is its path, and its names may have got a number. */
function setBundledDeadline(dist, source, name, value) {
  const constant = new RegExp(`^(var ${name}\\d* = ).*;$`, 'm');
  const rewrite = (module) =>
    module.startsWith(`// ${source}\n`) ? module.replace(constant, `$1${JSON.stringify(value)};`) : module;
  let isFound = false;
  for (const file of fs.readdirSync(dist).filter((each) => each.endsWith('.cjs'))) {
    const bytes = fs.readFileSync(join(dist, file));
    if (!bytes.includes(`// ${source}\n`)) continue;
    const text = bytes.toString();
    const rewritten = text
      .split(/^(?=\/\/ \S+$)/m)
      .map(rewrite)
      .join('');
    if (rewritten === text) continue;
    replaceFile(join(dist, file), rewritten);
    isFound = true;
  }
  if (!isFound) throw new Error(`no bundle has ${name} of ${source}`);
}

/**
 * Takes `{ 'gate NAME': ms, 'SOURCE.ts NAME': ms }`, for the processes that the world starts from now on.
 * Shorten only a deadline that no step of the test has to meet, or a busy machine will fail it.
 */
export function setDeadlines(world, deadlines) {
  const dist = world.ownPackage();
  for (const [key, value] of Object.entries(deadlines)) {
    const [source, name] = key.split(' ');
    if (source === 'gate') setGateDeadline(join(dist, `gate-${process.arch}`), name, value);
    else setBundledDeadline(dist, source, name, value);
  }
}
