// A move's own facts, which are the same in the journal, in a view and at a hub.
// Outside the daemon and the hub, import only the type, which keeps zod out of a command's start-up.
import * as z from 'zod';

const moveFacts = z.object({
  text: z.string().optional(),
  /** A Clarify's options, or a flag's alternatives. */
  options: z.array(z.string()),
  /** For a Decline: only one way of working is refused. */
  approach: z.boolean(),
  /** For a person's Pause: it kills nothing. */
  freeze: z.boolean().optional(),
});

export type MoveFacts = z.infer<typeof moveFacts>;

/** The fields of those facts, for a schema that sets its own limits on a text and on the number of options. */
export function moveFields(text = z.string(), options = z.array(text)): typeof moveFacts.shape {
  return { ...moveFacts.shape, text: text.optional(), options };
}
