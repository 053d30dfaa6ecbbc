import { CircleAlert } from "lucide";
import { runPath } from "../../paths";
import { LinkButton } from "../../ui/Button";
import { Icon } from "../../ui/Icon";

interface FailureProps {
  title: string;
  message: string;
  /** The ID of the run that failed, unless this is its page. */
  run?: string;
}

export function Failure({ title, message, run }: FailureProps) {
  return (
    <section class="failure" aria-label={title}>
      <Icon icon={CircleAlert} size={18} />
      <div>
        <h2>{title}</h2>
        <p>{message}</p>
      </div>
      {run && (
        <LinkButton small href={runPath(run)}>
          See the run
        </LinkButton>
      )}
    </section>
  );
}
