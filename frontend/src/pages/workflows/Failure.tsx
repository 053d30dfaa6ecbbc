import { CircleAlert } from "lucide";
import type { ComponentChildren } from "preact";
import { Icon } from "../../ui/Icon";

interface FailureProps {
  title: string;
  message: string;
  action?: ComponentChildren;
}

export function Failure({ title, message, action }: FailureProps) {
  return (
    <section class="failure" aria-label={title}>
      <Icon icon={CircleAlert} size={18} />
      <div>
        <h2>{title}</h2>
        <p>{message}</p>
      </div>
      {action}
    </section>
  );
}
