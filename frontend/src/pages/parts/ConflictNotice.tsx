import "../history/history.css";
import "./conflict.css";
import { TriangleAlert } from "lucide";
import { Button } from "../../ui/Button";
import { Icon } from "../../ui/Icon";
import type { Edit } from "../../ui/useEdit";
import { SideBySide } from "../history/SideBySide";

interface ConflictNoticeProps {
  edit: Edit;
  /** Such as "This pipeline". */
  what: string;
  /** Applies the other edit to the user's text, where the two can be combined. */
  merge?: (mine: string, before: string, after: string) => string;
}

/** Shows what someone else saved while the user was typing. Neither choice saves anything. */
export function ConflictNotice({ edit, what, merge }: ConflictNoticeProps) {
  if (!edit.conflict) return null;
  const { before, after } = edit.conflict;
  const keep = () => edit.rebase(merge ? merge(edit.text, before, after) : edit.text);
  return (
    <section class="conflict" aria-label="Conflict">
      <p role="alert">
        <Icon icon={TriangleAlert} />
        <span>
          <strong>{what} was changed after you began to edit it.</strong> Your text is below, and is
          not saved. {merge ? "Merge this change into it" : "Keep it to save it over this change"},
          or discard it.
        </span>
      </p>
      <SideBySide before={before} after={after} />
      <div class="conflict-actions">
        <Button onClick={edit.discard}>Discard my text</Button>
        <Button onClick={keep}>{merge ? "Merge into my text" : "Keep my text"}</Button>
      </div>
    </section>
  );
}
