// What changes an object or a bucket, at Amazon S3 or at any server that speaks its protocol.
import { isIP } from 'node:net';
import type { Action, Target } from '../../grammar/action.ts';
import { named, parseUrl, treeTarget, unknownFact } from '../../grammar/targets.ts';
import { known, lookUp } from '../../grammar/words.ts';
import { aws } from '../../programs/aws.ts';
import { decoded } from '../../programs/forges/rest.ts';
import type { Environment, World } from '../../types.ts';
import { amended, asCommand, holdsAny, onlyReads, pathOfRequest } from '../as-command.ts';
import type { HttpMessage, HttpService, Origin } from '../message.ts';

interface ObjectName {
  bucket: string;
  /** Empty for the bucket itself. */
  key: string;
}

const AMAZON = /\.(?:amazonaws\.com(?:\.cn)?|api\.aws|on\.aws)$/;
/** A host with S3's own label in it. What stands before the label is the bucket. */
const S3_HOST = /^(?:(.+)\.)?s3(?:express)?[.-]/;
const REGION = /[.-]([a-z]{2}(?:-[a-z]+)+-\d)\.amazonaws\./;
/** One request deletes at most 1,000 keys, each of at most 1,024 bytes before it is escaped. */
const MOST_BYTES = 2 << 20;
/** The query parameters of the settings that the commands `s3api put-bucket-…` and `delete-bucket-…` name. */
const SETTING =
  /^(?:acl|cors|encryption|legal-hold|lifecycle|logging|ownershipControls|policy|replication|requestPayment|retention|tagging|versioning|website)$/;
/** A request with one of these is about another setting, and neither writes nor removes the object or the bucket. */
const OTHER_SETTING =
  /^(?:accelerate|analytics|intelligent-tiering|inventory|metrics|notification|object-lock|publicAccessBlock|restore|select|metadata\w+)$/;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

function isS3Change(message: HttpMessage): boolean {
  if (onlyReads(message)) return false;
  const { hostname, search } = new URL(message.url);
  if (AMAZON.test(hostname)) return S3_HOST.test(hostname) && !hostname.includes('s3-control');
  if (message.headers['x-amz-target'] !== undefined) return false;
  return 'x-amz-content-sha256' in message.headers || /[?&](?:X-Amz-Signature|AWSAccessKeyId)=/.test(search);
}

/** The bucket is in the host's name or starts the path. At a server whose own name is not known, it may be either. */
function objectsNamed(message: HttpMessage, env: Environment): ObjectName[] {
  const { hostname } = new URL(message.url);
  const path = pathOfRequest(message).slice(1);
  const [first = '', ...rest] = path.split('/');
  const inPath = { bucket: first, key: rest.join('/') };
  const servers = [env.AWS_ENDPOINT_URL_S3, env.AWS_ENDPOINT_URL, 'localhost'].flatMap(
    (url) => (url && parseUrl(url)?.hostname) || [],
  );
  if (servers.includes(hostname) || isIP(hostname) || !hostname.includes('.')) return [inPath];
  const labelled = S3_HOST.exec(hostname);
  if (labelled) return [labelled[1] ? { bucket: labelled[1], key: path } : inPath];
  const server = servers.find((each) => hostname.endsWith(`.${each}`));
  if (server) return [{ bucket: hostname.slice(0, -server.length - 1), key: path }];
  const labels = hostname.split('.');
  return [inPath, ...labels.map((_, at) => ({ bucket: labels.slice(0, at + 1).join('.'), key: path }))];
}

function fromXml(text: string): string {
  return text.replace(/&(?:#(x[\da-f]{1,5}|\d{1,6})|(\w+));/gi, (whole, code: string | undefined, name: string) =>
    code ? String.fromCodePoint(Number(`0${code}`)) : (lookUp(ENTITIES, name) ?? whole),
  );
}

/** The objects that a `DeleteObjects` lists. Undefined when the list cannot be read whole. */
function listedObjects(bucket: string, { body }: HttpMessage): Target[] | undefined {
  if (!body?.isWhole || body.text.includes('<!')) return undefined;
  const keys = [...body.text.matchAll(/<(?:\w+:)?Key(?:\s[^<>]*)?>([^<]*)</g)].map(([, key = '']) => fromXml(key));
  return keys.length > 0 ? keys.map((key) => treeTarget(known(`s3://${bucket}/${key}`), false)) : undefined;
}

/** The arguments of `aws` that do the same. */
function wordsOf({ bucket, key }: ObjectName, { method, url, headers }: HttpMessage): string[] | undefined {
  const query = [...new URL(url).searchParams.keys()];
  const api = (command: string): string[] => ['s3api', command, `--bucket=${bucket}`, ...(key ? [`--key=${key}`] : [])];
  const setting = query.find((name) => SETTING.test(name))?.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
  if (setting) {
    const ending = setting === 'lifecycle' && method === 'PUT' ? '-configuration' : '';
    return api(`${method.toLowerCase()}-${key ? 'object' : 'bucket'}-${setting}${ending}`);
  }
  if (!bucket || query.some((name) => OTHER_SETTING.test(name))) return undefined;
  if (method === 'DELETE') return query.includes('uploadId') ? undefined : api(key ? 'delete-object' : 'delete-bucket');
  if (!key && method === 'PUT') return api('create-bucket');
  if (!key && query.includes('delete')) return api('delete-objects');
  // A browser's form has the key in its body.
  if (!key) return headers['content-type']?.match(/^multipart/i) ? ['s3', 'sync', '.', `s3://${bucket}`] : undefined;
  const source = headers['x-amz-copy-source']?.replace(/^\/|\?.*/gs, '');
  // An upload in parts changes nothing until it is completed, so that one request is the action, and takes one pass.
  if (query.includes('uploads') || query.includes('partNumber')) return undefined;
  if (source) return ['s3', 'cp', `s3://${decoded(source)}`, `s3://${bucket}/${key}`];
  return api('put-object');
}

function describe(message: HttpMessage, { env }: Origin, world: World): Action[] {
  if (!isS3Change(message)) return [];
  const [, region] = REGION.exec(new URL(message.url).hostname) ?? [];
  const account = {
    profile: unknownFact('a request does not say which profile signed it'),
    region: region ? named(region) : unknownFact('the request does not say which region it acts on'),
  };
  return objectsNamed(message, env).flatMap((place) => {
    const words = wordsOf(place, message);
    if (!words) return [];
    const object = words[1] === 'delete-objects' ? listedObjects(place.bucket, message) : undefined;
    const commands = words[1] === 'create-bucket' ? [words, ['s3', 'mb', `s3://${place.bucket}`]] : [words];
    return commands
      .flatMap((each) => asCommand(aws, each, world))
      .map((action) => amended(action, { ...account, ...(object && { object }) }));
  });
}

export const s3Service: HttpService = {
  headers: ['content-type', 'x-amz-content-sha256', 'x-amz-copy-source', 'x-amz-target'],
  mayConcern: (message, interest) => holdsAny(interest, 'aws', /^(?:s3|$)/) && isS3Change(message),
  bodyBytes: ({ method, url }) => (method === 'POST' && new URL(url).searchParams.has('delete') ? MOST_BYTES : 0),
  describe,
  refusal(message, reason) {
    if (!isS3Change(message)) return undefined;
    const text = reason.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`).replace(/[^\P{Cc}\n\t]/gu, ' ');
    const body = `<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>AccessDenied</Code><Message>${text}</Message></Error>`;
    return { status: 403, type: 'application/xml', body };
  },
};
