import type { VNode } from 'preact';
import { maskSecrets } from '../../../platform/pure/secrets/mask.ts';
import { Note } from './states.tsx';
import { Long } from './text.tsx';

/** Shows what the hub will make of a text that has a secret in it. `fate` goes on from "so". */
export function MaskNote({ of: text = '', fate }: { of?: string; fate: string }): VNode | null {
  const masked = maskSecrets(text);
  if (masked === text) return null;
  return (
    <div role="status">
      <Note is="warning" title={`This seems to contain a secret, so ${fate} masked:`}>
        <Long as="blockquote" of={masked} />
      </Note>
    </div>
  );
}
