// Forms, buttons and dialogs.
import type { ComponentChildren, InputHTMLAttributes, VNode } from 'preact';
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Problem } from '../state/api.ts';
import { cell, useCell } from '../state/cell.ts';
import { type Action, useAction } from '../state/hooks.ts';
import { visible } from '../words.ts';
import { Failed } from './states.tsx';

const TYPING_MS = 250;

/** For commands and names, which a phone must not correct. */
export const VERBATIM = { autocapitalize: 'off', autocomplete: 'off', autocorrect: 'off', spellcheck: false } as const;

interface ButtonProps {
  action: Action;
  /** Without it, the button submits its form. */
  does?: () => Promise<unknown>;
  look?: 'primary' | 'danger' | 'option';
  label?: string;
  children: ComponentChildren;
}

/**
 * A busy one is not `disabled`, which would take the keyboard's focus away. The second click of a double click does
 * nothing, since the first may have moved another button under it.
 */
export function Button({ action, does, look, label, children }: ButtonProps): VNode {
  return (
    <button
      type={does ? 'button' : 'submit'}
      class={look}
      aria-label={label && visible(label)}
      aria-disabled={action.isBusy}
      onClick={does && ((event) => event.detail < 2 && action.run(does))}
    >
      {children}
    </button>
  );
}

export function Form({ action, does, children }: Required<Pick<ButtonProps, 'action' | 'does' | 'children'>>): VNode {
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        action.run(does);
      }}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.requestSubmit();
      }}
    >
      {children}
    </form>
  );
}

interface FieldProps {
  label: string;
  hint?: string;
  /** What `useState` or `useDraft` gave. */
  text: [string, (text: string) => void];
  rows?: number;
}

export function Field({ label, hint, text: [value, set], rows, ...rest }: FieldProps & InputHTMLAttributes): VNode {
  const id = useId();
  const shared = {
    ...(rest as object),
    id,
    value,
    'aria-describedby': hint && `${id}-hint`,
    onInput: (event: Event) => set((event.target as HTMLInputElement).value),
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {rows ? <textarea rows={rows} {...shared} /> : <input {...shared} />}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: (readonly [Value, string])[];
  onChange(value: Value): void;
}

export function Select<Value extends string>(props: ChoiceProps<Value> & { isBare?: boolean }): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={props.isBare ? 'unseen' : undefined}>
        {props.label}
      </label>
      <select id={id} value={props.value} onChange={(event) => props.onChange(event.currentTarget.value as Value)}>
        {props.options.map(([value, text]) => (
          <option value={value}>{visible(text)}</option>
        ))}
      </select>
    </div>
  );
}

export function Segments<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>): VNode {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([each, text]) => (
        <button type="button" aria-pressed={each === value} onClick={() => onChange(each)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

export function Search({ label, value, onChange }: Omit<ChoiceProps<string>, 'options'>): VNode {
  const [typed, setTyped] = useState(value);
  useEffect(() => setTyped(value), [value]);
  useEffect(() => {
    const timer = setTimeout(() => typed !== value && onChange(typed), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      value={typed}
      onInput={(event) => setTyped(event.currentTarget.value)}
      {...VERBATIM}
    />
  );
}

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    element.current?.showModal();
    return () => queueMicrotask(() => opener?.focus());
  }, []);
  return (
    <dialog ref={element} aria-label={visible(title)} onClose={onClose}>
      <div class="stack">
        <h2>{visible(title)}</h2>
        {children}
        <button type="button" onClick={onClose}>
          Cancel
        </button>
      </div>
    </dialog>
  );
}

const question = cell<{ title: string; text: string; verb: string; settle(isSure: boolean): void } | undefined>(
  undefined,
);

/** For what cannot be taken back. Throws `cancelled` unless the person goes on. */
export async function makeSure(title: string, text: string, verb: string): Promise<void> {
  const isSure = await new Promise<boolean>((settle) => question.set({ title, text, verb, settle }));
  question.set(undefined);
  if (!isSure) throw new Problem('cancelled');
}

export function MakingSure(): VNode | null {
  const asked = useCell(question);
  if (!asked) return null;
  return (
    <Dialog title={asked.title} onClose={() => asked.settle(false)}>
      <p>{asked.text}</p>
      <button type="button" class="danger" onClick={() => asked.settle(true)}>
        {asked.verb}
      </button>
    </Dialog>
  );
}

/** Text for the person to take elsewhere. */
export function Copyable({ text }: { text: string }): VNode {
  const action = useAction();
  const [copied, setCopied] = useState<string>();
  return (
    <div class="stack">
      <pre class="copyable">{text}</pre>
      <Button action={action} does={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}>
        {copied === text ? 'Copied' : 'Copy'}
      </Button>
      <Failed problem={action.problem} />
    </div>
  );
}
