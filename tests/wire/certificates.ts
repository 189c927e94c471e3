// Authorities and certificates of a test's own, made by openssl.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Without an `issuer` it is a root. With `names` it is a server's or a client's, and without them an authority. */
export function certificate(folder, name, { issuer, names } = {}) {
  const [keyFile, file] = ['key', 'crt'].map((ending) => join(folder, `${name}.${ending}`));
  const extensions = names ? [`subjectAltName=${names}`, 'basicConstraints=CA:FALSE'] : ['keyUsage=keyCertSign'];
  const args = [
    ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' '),
    ...['-keyout', keyFile, '-out', file, '-subj', `/CN=${name}`],
    ...(issuer ? ['-CA', issuer.file, '-CAkey', issuer.keyFile] : []),
    ...extensions.flatMap((each) => ['-addext', each]),
  ];
  execFileSync('openssl', args, { stdio: 'pipe' });
  return { file, keyFile, key: readFileSync(keyFile, 'utf8'), cert: readFileSync(file, 'utf8') };
}
