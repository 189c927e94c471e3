import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';

/** `§` stands for the secret. */
const PLACES = [
  'git clone https://me:§@example.com/app.git',
  'psql postgres://me:§@db:5432/shop -c "select 1"',
  'redis-cli -u redis://:§@cache',
  'curl -H "Authorization: Bearer §" example.com',
  "curl -H 'authorization: §' example.com",
  "curl --header 'X-Api-Key: §' example.com",
  "curl -H 'PRIVATE-TOKEN: §' example.com",
  "curl -H 'Cookie: §' example.com",
  'curl -sSu me:§ example.com',
  "curl --user 'me:§' example.com",
  'curl --oauth2-bearer § example.com',
  'curl "example.com/run?a=1&access_token=§&b=2"',
  `curl -d '{"user": "me", "password": "§"}' example.com`,
  'wget --http-password=§ example.com',
  'cargo publish --token § --locked',
  'npm publish --otp § --tag next',
  'npm config set //example.com/:_authToken=§',
  'kubectl create secret generic db --from-literal=password=§ -n prod',
  'helm upgrade web . --set db.password=§ --wait',
  'helm upgrade web . --kube-token=§',
  'gh secret set DEPLOY --body § --env prod',
  'docker login -u me -p § example.com',
  'docker run -e API_KEY=§ -p 80:80 web',
  'mysql -u root -p§ shop',
  'sshpass -p § ssh -p 22 web',
  'aws configure set aws_secret_access_key §',
  'PGPASSWORD=§ psql shop',
  'export GITHUB_TOKEN=§; gh pr list',
  'psql "host=db password=§ user=me"',
  `psql -c "alter role me password '§'"`,
];

test.each(PLACES)('masks the secret, and nothing else, in %s', (place) => {
  const secrets = fc.stringMatching(/^[A-Za-z0-9][A-Za-z0-9_.+-]{5,40}$/);
  fc.assert(
    fc.property(secrets, (secret) => {
      expect(maskSecrets(place.replace('§', secret))).toBe(place.replace('§', '***'));
    }),
    { seed: 1, numRuns: 20 },
  );
});

test.each([
  ['app --password "two words" next', 'app --password *** next'],
  ['git clone https://me:p@ss@example.com/a', 'git clone https://me:***@example.com/a'],
  [`echo ghp_${'a1'.repeat(18)} | gh auth login`, 'echo *** | gh auth login'],
  [`echo AKIA${'A1'.repeat(8)}`, 'echo ***'],
  [
    ['echo "-----BEGIN RSA PRIVATE', 'KEY-----\nabc\n-----END"'].join(' '),
    ['echo "-----BEGIN RSA PRIVATE', 'KEY-----***-----END"'].join(' '),
  ],
])('masks %s', (command, masked) => {
  expect(maskSecrets(command)).toBe(masked);
});

test.each([
  'git push git@example.com:acme/app.git main',
  'git clone ssh://git@example.com:22/app',
  'git commit -m "refresh the token before it expires"',
  'curl -H "Authorization: Bearer $TOKEN" http://localhost:8080/a@b',
  'cargo publish --token "$TOKEN"',
  'docker login --password-stdin -u me',
  'docker run -p 80:80 web',
  'mysql -u root -p shop',
  'psql --no-password shop',
  'sort --key=2 passwords.txt',
  'aws s3api delete-object --key data/a.csv',
  'kubectl delete secret db',
  'app --token-file token.txt --max-tokens 100',
  'gh pr create --body "a secret set of changes"',
])('leaves %s alone', (command) => {
  expect(maskSecrets(command)).toBe(command);
});

// At this size a quadratic pattern would need hours, and a recursive one would overflow the stack.
test.each([
  '://',
  '://a:',
  'token',
  'token=',
  '--token ',
  '--token "',
  '?key',
  '&token=',
  '"token":"',
  'authorization: ',
  'curl -u ',
  'curl "',
  'mysql -p',
  'docker login ',
  'gh secret set ',
  'sk-',
  'eyJ',
  'eyJaaaaaaaaa.',
  'A_KEY',
  "password '",
  '-----BEGIN PRIVATE KEY-',
])('gets through a megabyte of %j, and masks what follows', (unit) => {
  const text = `${unit.repeat(2 ** 20 / unit.length)}\n\napp --password=hunter2`;
  expect(maskSecrets(text).slice(-50)).not.toContain('hunter2');
});
