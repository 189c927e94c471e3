// The licences of everything that the build copies into dist/.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';

const RULE = '='.repeat(79);
const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/** For a package that declares the MIT licence and ships no copy of it. The terms are the same as ours. */
function mitText(root: string, author: string): string {
  const ours = readFileSync(join(root, 'LICENSE'), 'utf8');
  return `Copyright (c) ${author}\n\n${ours.slice(ours.indexOf('Permission is hereby granted')).trim()}`;
}

function packageNotice(root: string, folder: string): string {
  const { name, version, license, author, repository } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice|third.?party)/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
  if (texts.length === 0 && license === 'MIT' && author) texts.push(mitText(root, author.name ?? author));
  if (texts.length === 0) throw new Error(`${name} is bundled but has no licence file; use another package`);
  // Section 3.2 of the Mozilla Public License asks that a recipient be told how to get the source.
  if (license === 'MPL-2.0')
    texts.push(
      `It is bundled unchanged. Its source, under that licence, is the npm package ${name}@${version}, and at\n${repository.url.replace(/^git\+/, '')}`,
    );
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
    ...[...folders].map((folder) => packageNotice(root, folder)).sort(),
    ...gates.filter((gate) => existsSync(gate)).map(libcNotice),
  ];
  return `${notices.join(`\n\n${RULE}\n`)}\n`;
}
