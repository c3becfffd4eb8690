import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const NEAR_END_PIXELS = 24;

interface LogProps {
  name: string;
  /** The newest line. */
  last: unknown;
  children: ComponentChildren;
}

/** Keeps its newest line in sight, unless the reader has scrolled back. */
export function Log({ name, last, children }: LogProps) {
  const log = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) log.current?.scrollTo(0, log.current.scrollHeight);
  }, [last]);
  const onScroll = () => {
    const { scrollHeight, scrollTop, clientHeight } = log.current as HTMLElement;
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS;
  };
  return (
    <div ref={log} class="stack log" role="log" aria-label={name} tabIndex={0} onScroll={onScroll}>
      {children}
    </div>
  );
}
