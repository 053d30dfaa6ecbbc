export interface Choice {
  value: string;
  label: string;
  hint: string;
}

/** A form's radio buttons, of which the first is chosen to begin with. */
export function Choices(props: { legend: string; name: string; choices: readonly Choice[] }) {
  return (
    <fieldset class="choices">
      <legend>{props.legend}</legend>
      {props.choices.map(({ value, label, hint }, index) => (
        <label key={value}>
          <input type="radio" name={props.name} value={value} defaultChecked={index === 0} />
          <span>
            {label}
            <small>{hint}</small>
          </span>
        </label>
      ))}
    </fieldset>
  );
}
