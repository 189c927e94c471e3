// The licences of everything that the build copies into dist/.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';

const RULE = '='.repeat(79);
const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

function packageNotice(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice|third.?party)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled but has no licence file; use another package`);
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** Distributions keep a library's licence in one of a few places. */
function firstText(...paths: string[]): string[] {
  const path = paths.find((candidate) => existsSync(candidate));
  return path ? [readFileSync(path, 'utf8').trim()] : [];
}

function libcNotice(gate: string): string {
  if (!readFileSync(gate).includes('GLIBC')) {
    const text = firstText('/usr/share/doc/musl/copyright', '/usr/share/licenses/musl/COPYRIGHT');
    return [`musl libc (MIT), copyright Rich Felker and others, linked into ${basename(gate)}`, ...text].join('\n\n');
  }
  return [
    `GNU C Library (LGPL-2.1-or-later), copyright Free Software Foundation, Inc., linked into ${basename(gate)}`,
    "The library's source is at https://www.gnu.org/software/libc/. The gate's source is in shim/gate/ of this\n" +
      `package. To link it with another copy: cc -D_GNU_SOURCE -O2 -o dist/${basename(gate)} shim/gate/*.c`,
    ...firstText('/usr/share/common-licenses/LGPL-2.1', '/usr/share/licenses/glibc/COPYING.LIB'),
  ].join('\n\n');
}

export function licenceNotices(root: string, inputs: string[], gates: string[]): string {
  const folders = new Set(
    inputs.flatMap((input) => PACKAGE_FOLDER.exec(input) ?? []).map((path) => resolve(root, path)),
  );
  const notices = [
    'agency-hold contains the following work of others.',
    ...[...folders].map(packageNotice).sort(),
    ...gates.filter((gate) => existsSync(gate)).map(libcNotice),
  ];
  return `${notices.join(`\n\n${RULE}\n`)}\n`;
}
