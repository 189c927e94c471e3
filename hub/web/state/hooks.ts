// Reading from the hub, and acting on it, from a screen.
import type { RefObject } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { RouteRequest, RouteResponse } from '../../../client/hub/routes.ts';
import { BoundedMap } from '../../../platform/pure/bounded-map.ts';
import { type CallName, call, Problem, session } from './api.ts';
import { changes, readAgain } from './live.ts';

const KEPT_REPLIES = 100;

/** The last replies, so that Back shows a screen at once, and as it was while the hub is away. */
const replies = new BoundedMap<string, unknown>(KEPT_REPLIES);
session.readers.add(() => replies.clear());

export interface Query<Data> {
  data?: Data;
  problem?: Problem;
  /** Resolves once a read that began after the call has ended. */
  reload(): Promise<void>;
}

/** Reads nothing without `params`. Reads again at each change at the hub, or only when `version` changes if one is given. */
export function useQuery<Name extends CallName>(
  route: Name,
  params: RouteRequest<Name> | undefined,
  version?: string,
): Query<RouteResponse<Name>> {
  const key = params && JSON.stringify([route, params, session.value]);
  const [, redraw] = useState({});
  const query = useMemo(() => {
    let last = Promise.resolve();
    let isQueued = false;
    const read = async (): Promise<void> => {
      isQueued = false;
      if (!params || !key) return;
      try {
        Object.assign(own, { data: await call(route, params), problem: undefined });
        replies.set(key, own.data);
      } catch (problem) {
        own.problem = problem as Problem;
        if (['forbidden', 'not-found'].includes(own.problem.code)) own.data = undefined;
      }
      redraw({});
    };
    const own: Query<RouteResponse<Name>> = {
      data: (key && replies.get(key)) as RouteResponse<Name> | undefined,
      reload() {
        if (!isQueued) last = last.then(read);
        isQueued = true;
        return last;
      },
    };
    return own;
  }, [key]);
  useEffect(() => void query.reload(), [query, version ?? changes.value]);
  return query;
}

export interface Action {
  isBusy: boolean;
  problem?: Problem;
  /** Does nothing while an earlier run is under way. */
  run(work: () => Promise<unknown>): void;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false });
  const isRunning = useRef(false);
  const run = async (work: () => Promise<unknown>): Promise<void> => {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    const problem = await work().then(
      () => undefined,
      (error: Error) => (error instanceof Problem ? error : new Problem('device', error.message)),
    );
    isRunning.current = false;
    setState({ isBusy: false, problem: problem?.code === 'cancelled' ? undefined : problem });
    readAgain();
  };
  return { ...state, run };
}

/** Whether the element is on the screen, or within `margin` of it. */
export function useIsNear(element: RefObject<Element | null>, margin: string, initially = false): boolean {
  const [isNear, setIsNear] = useState(initially);
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => setIsNear(seen.at(-1)?.isIntersecting === true), {
      rootMargin: margin,
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return isNear;
}
