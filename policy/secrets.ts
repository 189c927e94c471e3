export { isSecretName } from '../platform/pure/secrets/commands.ts';
export { maskSecrets } from '../platform/pure/secrets/mask.ts';
