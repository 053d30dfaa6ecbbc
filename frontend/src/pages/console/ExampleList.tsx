import { Play } from "lucide";
import { useLoad } from "../../api/useResource";
import { Icon } from "../../ui/Icon";
import { Loaded } from "../../ui/States";
import { useMe } from "../../ui/session";
import { Card } from "../parts/Card";
import { type Example, examplesAbout } from "./examples";
import { run, sql } from "./execution";
import { findSubject } from "./subject";

function ExampleButton({ example }: { example: Example }) {
  const choose = () => {
    sql.value = example.sql;
    void run();
  };
  return (
    <button type="button" aria-current={sql.value === example.sql} onClick={choose}>
      <span>
        <strong>{example.title}</strong>
        <small>{example.uses}</small>
      </span>
      <Icon icon={Play} size={14} />
    </button>
  );
}

export function ExampleList() {
  const { is_admin } = useMe();
  return (
    <Card title="Examples" flush>
      <Loaded resource={useLoad("subject", findSubject)}>
        {(subject) => (
          <ul class="console-examples">
            {examplesAbout(subject)
              .filter(({ adminOnly }) => is_admin || !adminOnly)
              .map((example) => (
                <li key={example.title}>
                  <ExampleButton example={example} />
                </li>
              ))}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}
