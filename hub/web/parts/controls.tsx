// Forms, buttons and dialogs.
import { type ComponentChildren, createContext, type InputHTMLAttributes, type VNode } from 'preact';
import { useContext, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { capital } from '../../../platform/pure/text.ts';
import { filterState } from '../state/address.ts';
import { Problem } from '../state/api.ts';
import { cell } from '../state/cell.ts';
import { type Action, useAction } from '../state/hooks.ts';
import type { Draft } from '../state/storage.ts';
import { visible } from '../words.ts';
import { Failed, type Titled } from './states.tsx';

const TYPING_MS = 250;

/** For commands and names, which a phone must not correct. */
export const VERBATIM = { autocapitalize: 'off', autocomplete: 'off', autocorrect: 'off', spellcheck: false } as const;

const SharedAction = createContext<Action | undefined>(undefined);

/** The buttons and forms inside it work one at a time, and a failure is shown once, below them all. */
export function Acting({ children }: { children: ComponentChildren }): VNode {
  const action = useAction();
  return (
    <SharedAction.Provider value={action}>
      {children}
      <Failed problem={action.problem} />
    </SharedAction.Provider>
  );
}

interface ButtonProps {
  does(): Promise<unknown>;
  look?: 'primary' | 'danger' | 'option';
  label?: string;
  children: ComponentChildren;
}

/**
 * A busy button is not `disabled`, which would take the keyboard's focus away. The second click of a double click does
 * nothing, since the first may have moved another button under it.
 */
export function Button({ does, look, label, children }: ButtonProps): VNode {
  const own = useAction();
  const { isBusy, run } = useContext(SharedAction) ?? own;
  const onClick = (event: MouseEvent): unknown => event.detail < 2 && run(does);
  return (
    <>
      <button type="button" class={look} aria-label={label && visible(label)} aria-disabled={isBusy} onClick={onClick}>
        {children}
      </button>
      <Failed problem={own.problem} />
    </>
  );
}

/** `verb` is the text of the button that submits it. */
export function Form({ does, verb, look, label, children }: ButtonProps & { verb: string }): VNode {
  const own = useAction();
  const { isBusy, run } = useContext(SharedAction) ?? own;
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        run(does);
      }}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.requestSubmit();
      }}
    >
      {children}
      <Failed problem={own.problem} />
      <button type="submit" class={look} aria-label={label} aria-disabled={isBusy}>
        {verb}
      </button>
    </form>
  );
}

interface FieldProps {
  label: string;
  hint?: string;
  /** What `useState` or `useDraft` gave. */
  text: Draft;
  rows?: number;
}

export function Field({
  label,
  hint,
  text: [value, set, ref],
  rows,
  ...rest
}: FieldProps & InputHTMLAttributes): VNode {
  const id = useId();
  const shared = {
    ...(rest as object),
    id,
    value,
    'aria-describedby': hint && `${id}-hint`,
    onInput: (event: Event) => set((event.target as HTMLInputElement).value),
  };
  return (
    <div class="field" ref={ref}>
      <label for={id}>{label}</label>
      {rows ? <textarea rows={rows} {...shared} /> : <input {...shared} />}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** Fields that are folded away until they are wanted. Text in them unfolds it, and only the person folds it again. */
export function Fold(props: { summary: string; hasText: boolean; children: ComponentChildren }): VNode {
  const hadText = useRef(false);
  hadText.current ||= props.hasText;
  return (
    <details open={hadText.current || undefined}>
      <summary>{props.summary}</summary>
      {props.children}
    </details>
  );
}

interface ChoiceProps<Value> {
  label: string;
  /** What `useState`, `useDraft` or `filterState` gave. */
  state: [Value | undefined, (value: Value) => void];
  /** Each value, with the text that stands for it. */
  options: (readonly [Value, string])[];
}

export const capitalised = <Value extends string>(values: Value[]): [Value, string][] =>
  values.map((value) => [value, capital(value)]);

export function Select<Value extends string>(
  props: ChoiceProps<Value> & { isBare?: boolean; isRequired?: boolean },
): VNode {
  const id = useId();
  const [value = '', set] = props.state;
  return (
    <div class="field">
      <label for={id} class={props.isBare ? 'unseen' : undefined}>
        {props.label}
      </label>
      <select
        id={id}
        required={props.isRequired}
        value={value}
        onChange={(event) => set(event.currentTarget.value as Value)}
      >
        {props.options.map(([each, text]) => (
          <option value={each}>{visible(text)}</option>
        ))}
      </select>
    </div>
  );
}

export function Segments<Value extends string>({ label, state: [value, set], options }: ChoiceProps<Value>): VNode {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([each, text]) => (
        <button type="button" aria-pressed={each === value} onClick={() => set(each)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

/** Sets the address's `search` filter once the typing pauses. */
export function Search({ label }: { label: string }): VNode {
  const [value = '', onChange] = filterState('search');
  // What the address does not have yet.
  const [typed, setTyped] = useState<string>();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  const type = (text: string): void => {
    setTyped(text);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      onChange(text);
      setTyped(undefined);
    }, TYPING_MS);
  };
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      value={typed ?? value}
      onInput={(event) => type(event.currentTarget.value)}
      {...VERBATIM}
    />
  );
}

export function Dialog({ title, onClose, children }: Titled & { onClose(): void }): VNode {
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

const question = cell<{ title: string; text: ComponentChildren; verb: string; reply(isSure: boolean): void } | null>(
  null,
);

/** For what cannot be taken back. Throws `cancelled` unless the person goes on. */
export async function makeSure(title: string, text: ComponentChildren, verb: string): Promise<void> {
  const isSure = await new Promise<boolean>((reply) => question.set({ title, text, verb, reply }));
  question.set(null);
  if (!isSure) throw new Problem('cancelled');
}

export function MakingSure(): VNode | null {
  const asked = question.value;
  if (!asked) return null;
  return (
    <Dialog title={asked.title} onClose={() => asked.reply(false)}>
      <div class="stack">{asked.text}</div>
      <button type="button" class="danger" onClick={() => asked.reply(true)}>
        {asked.verb}
      </button>
    </Dialog>
  );
}

/** Text for the person to take elsewhere. */
export function Copyable({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState<string>();
  return (
    <div class="stack">
      <pre class="copyable">{text}</pre>
      <Button does={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}>
        {copied === text ? 'Copied' : 'Copy'}
      </Button>
    </div>
  );
}
