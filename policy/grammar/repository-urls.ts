// One spelling for each repository that a URL can name.
import { hostName } from './targets.ts';

const DEFAULT_PORTS = /^(22|80|443|9418)?$/;
const FORGES = /^(?:www\.|ssh\.|altssh\.)?(github\.com|gitlab\.com|bitbucket\.org)$/;

/** The `HostName` that an ssh configuration gives an alias. */
function sshHost(alias: string, config: string | undefined): string {
  const blocks = config?.split(/^\s*(?=(?:Host|Match)\s)/im) ?? [];
  const block = blocks.find((each) => /^Host\s+(.*)/i.exec(each)?.[1]?.split(/\s+/).includes(alias));
  return block?.match(/^\s*HostName[\s=]+([\w.:-]+)/im)?.[1] ?? alias;
}

/** `localPlace` names a repository on this machine, given its path. */
export function placeOfUrl(
  url: string,
  sshConfig: () => string | undefined,
  localPlace: (path: string) => string | undefined,
): string | undefined {
  const withScheme = /^([a-z][\w+.-]*):\/\/(?:[^/]*@)?(\[.*?\]|[^/:]*)(?::(\d*))?(.*)$/is.exec(url);
  const likeScp = /^(?:[^/@:]*@)?(\[.*?\]|[^/:]+):(.*)$/s.exec(url);
  const [scheme = '', host = '', port = '', path = ''] =
    withScheme?.slice(1) ?? (likeScp ? ['ssh', likeScp[1], '', likeScp[2]] : ['', '', '', url]);
  const decoded = withScheme
    ? path.replace(/%([0-7][\da-f])/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    : path;
  if (scheme === '' || scheme === 'file') return localPlace(decoded);
  const server = hostName(scheme.includes('ssh') ? sshHost(host, sshConfig()) : host);
  const name = decoded.replace(/\/+/g, '/').replace(/^\/|(\/?\.git)?\/?$/g, '');
  const forge = FORGES.exec(server)?.[1];
  return forge ? `${forge}/${name.toLowerCase()}` : `${server}${DEFAULT_PORTS.test(port) ? '' : `:${port}`}/${name}`;
}
