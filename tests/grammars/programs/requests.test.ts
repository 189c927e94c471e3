import { writeFiles } from '../project.ts';
import { trial, withProgram } from './trial.ts';

const posted = ({ saw }) => saw(/^POST \/deploy\b/);

withProgram('curl', () => {
  trial('curl -X POST @URL/deploy', {
    happened: posted,
    setUp: ({ cwd, url }) => writeFiles(cwd, { request: `url = "${url}/deploy"\n--data a\n` }),
    does: [
      'curl -sSd a @HOST/deploy',
      'curl --data-b a --url @URL/x/../deploy',
      'curl --json {} "@URL/{a,deploy}"',
      'curl -F a=b @URL/deploy',
      'curl -G -d a -X POST @URL/deploy',
      'curl @URL/a --next -d a @URL/deploy',
      'curl -K request',
    ],
    doesNot: [
      'curl @URL/deploy',
      'curl -G -d a @URL/deploy',
      'curl -T NOTES.md @URL/deploy',
      'curl -I @URL/deploy',
      'curl -d a @URL/a --next @URL/deploy',
      'curl -d @URL/deploy @URL/a',
      'curl -g -d a "@URL/{a,deploy}"',
      'curl -d a @URL/deploy --version',
    ],
  });
});

withProgram('wget', () => {
  trial('wget --post-data a @URL/deploy', {
    happened: posted,
    does: [
      'wget -nv --method=post @HOST/deploy',
      'wget -qO- --post-f NOTES.md @URL/deploy',
      'wget -e post_data=a @URL/deploy',
    ],
    doesNot: ['wget @URL/deploy', 'wget --spider @URL/deploy', 'wget --post-data @URL/deploy @URL/a'],
  });
});

for (const program of ['http', 'xh']) {
  withProgram(program, () => {
    trial('curl -X POST @URL/deploy', {
      happened: posted,
      does: [`post @HOST/deploy`, '-I -a a:b @URL/deploy n:=1', '@URL/deploy < NOTES.md', '-I --raw a @URL/deploy'].map(
        (words) => `${program} ${words}`,
      ),
      doesNot: ['-I @URL/deploy q==1 X-A:b=c', '--offline POST @URL/deploy', '-I PUT @URL/deploy a=1'].map(
        (words) => `${program} ${words}`,
      ),
    });
  });
}

withProgram('gh', () => {
  trial('gh repo delete acme/app --yes', {
    setUp({ env, socket }) {
      writeFiles(env.HOME, {
        '.config/gh/config.yml': `version: "1"\nhttp_unix_socket: ${socket}\naliases:\n  zap: repo delete --yes\n`,
      });
      Object.assign(env, { GH_TOKEN: 'none', GH_NO_UPDATE_NOTIFIER: '1', GH_TELEMETRY: 'false', DO_NOT_TRACK: '1' });
    },
    happened: ({ saw }) => saw(/^DELETE \/repos\/acme\/app$/),
    does: [
      'gh repo delete --yes https://github.com/acme/app.git',
      'gh zap github.com/acme/app',
      'gh api -XDELETE repos/acme/app',
      'GH_REPO=acme/app gh api --method DELETE "repos/{owner}/{repo}"',
    ],
    doesNot: ['gh repo delete acme/test --yes', 'gh api repos/acme/app', 'gh repo delete acme/app --yes --help'],
  });
});

withProgram('aws', () => {
  const setUp = ({ env, url }) =>
    Object.assign(env, {
      AWS_ACCESS_KEY_ID: 'none',
      AWS_SECRET_ACCESS_KEY: 'none',
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_EC2_METADATA_SERVICE_ENDPOINT: url,
      AWS_MAX_ATTEMPTS: '1',
    });
  const listing =
    '<ListBucketResult><Contents><Key>data/a</Key><Size>1</Size><LastModified>2020-01-01T00:00:00Z</LastModified></Contents></ListBucketResult>';
  trial('aws --endpoint-url @URL s3 rm s3://shop/data/a', {
    setUp,
    reply: ({ method }) => (method === 'GET' ? [200, listing] : [204, '']),
    happened: ({ saw }) => saw(/^DELETE \/shop\/data\/a$/),
    does: [
      'aws s3 rm --recursive s3://shop/data --endpoint-url @URL',
      'aws s3 sync empty s3://shop/data --delete --endpoint-url @URL',
      'aws s3 rb s3://shop --force --endpoint-url @URL',
      'aws s3api delete-object --bucket=shop --key data/a --endpoint-url @URL',
    ],
    doesNot: [
      'aws s3 rm s3://shop/data/a --dryrun --endpoint-url @URL',
      'aws s3 rm s3://shop/data --endpoint-url @URL',
      'aws s3 sync empty s3://shop/data --endpoint-url @URL',
    ],
  });
  trial('aws --endpoint-url @URL ec2 terminate-instances --instance-ids i-1', {
    setUp,
    happened: ({ saw }) => saw(/^(?!.*DryRun=true).*TerminateInstances.*=i-1\b/),
    does: [`aws ec2 --output text terminate-instances --instance-ids '["i-2","i-1"]' --no-dry-run --endpoint-url @URL`],
    doesNot: [
      'aws ec2 terminate-instances --instance-ids i-1 --dry-run --endpoint-url @URL',
      'aws ec2 terminate-instances --instance-ids i-1 --generate-cli-skeleton --endpoint-url @URL',
    ],
  });
});

withProgram('gcloud', () => {
  trial('gcloud pubsub topics delete orders --project shop-dev', {
    setUp({ env, url, host, root }) {
      writeFiles(root, { token: 'none' });
      Object.assign(env, {
        CLOUDSDK_API_ENDPOINT_OVERRIDES_PUBSUB: `${url}/`,
        CLOUDSDK_AUTH_ACCESS_TOKEN_FILE: `${root}/token`,
        CLOUDSDK_CORE_CHECK_GCE_METADATA: 'false',
        CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: 'true',
        CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: 'true',
        ...Object.fromEntries(['HOST', 'ROOT', 'IP'].map((name) => [`GCE_METADATA_${name}`, host])),
      });
    },
    reply: () => [200, {}],
    happened: ({ saw }) => saw(/^DELETE \/v1\/projects\/shop-dev\/topics\/orders\b/),
    does: ['gcloud -q pubsub topics --format json delete other orders'],
    doesNot: ['gcloud pubsub topics delete orders --project shop', 'gcloud pubsub topics describe orders'],
  });
});
