import { CircleAlert, type IconNode, Inbox, RotateCw, SearchX } from "lucide";
import type { ComponentChildren } from "preact";
import type { ApiError } from "../api/client";
import type { ReadOnlyResource } from "../api/useResource";
import { Button } from "./Button";
import { Icon } from "./Icon";

export function Loading({ label = "Loading" }: { label?: string }) {
  return (
    <div class="state state-loading" role="status">
      <span class="spinner" />
      {label}…
    </div>
  );
}

interface EmptyStateProps {
  title: string;
  icon?: IconNode;
  tone?: "warning";
  action?: ComponentChildren;
  children?: ComponentChildren;
}

export function EmptyState({ title, icon = Inbox, tone, action, children }: EmptyStateProps) {
  return (
    <div class={tone ? `state state-${tone}` : "state"}>
      <span class="state-icon">
        <Icon icon={icon} size={20} />
      </span>
      <p class="state-title">{title}</p>
      {children && <div class="state-text">{children}</div>}
      {action && <div class="state-action">{action}</div>}
    </div>
  );
}

export function ErrorState({ error, onRetry }: { error: ApiError; onRetry?: () => void }) {
  const missing = error.status === 404;
  const retry = onRetry && !missing && (
    <Button icon={RotateCw} onClick={onRetry}>
      Try again
    </Button>
  );
  return (
    <div role="alert" class={missing ? undefined : "state-error"}>
      <EmptyState
        title={missing ? "Not found" : "This could not be loaded"}
        icon={missing ? SearchX : CircleAlert}
        action={retry}
      >
        {error.detail}
      </EmptyState>
    </div>
  );
}

interface LoadedProps<T> {
  resource: ReadOnlyResource<T>;
  children: (data: T) => ComponentChildren;
}

/** Shows a resource's loading or error state until it has data for its children. */
export function Loaded<T>({ resource, children }: LoadedProps<T>) {
  if (resource.error) return <ErrorState error={resource.error} onRetry={resource.reload} />;
  return resource.data === undefined ? <Loading /> : children(resource.data);
}
