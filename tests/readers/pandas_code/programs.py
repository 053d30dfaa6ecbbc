"""Written and random pandas programs, in which no flow cancels out."""

import random
from pathlib import Path

CASES = Path(__file__).with_name("cases.txt").read_text().split("\n\n")


def random_program(seed):
    rng = random.Random(seed)
    columns, lines = ["a", "b", "n"], ["df = df[['k', 'a', 'b', 'n']].fillna({'n': 0.5})"]
    # More than one step that drops or orders rows could hide the effect of another.
    has_changed_rows = False
    for number in range(rng.randint(3, 7)):
        x, y = rng.sample(columns, 2)
        fresh = f"c{number}"
        new = rng.choice([fresh, fresh, x, y])
        test = f"df.{y} > df.{y}.median()"
        value = rng.choice(
            [
                f"df.{x}",
                f"df.{x} + 3 * df['{y}']",
                f"np.sqrt(df.{x}.abs() + 1)",
                f"np.where({test}, df.{x}, 1.5)",
                f"df.{x}.cumsum()",
                f"df.{x}.shift(1).fillna(df.{y}.mean())",
                f"df.{x}.rolling(2, min_periods=1).sum()",
                f"df.{x} + df.groupby('k').{y}.transform('mean')",
                f"df.{x}.map(lambda v: v * 2)",
                f"df[['{x}', '{y}']].sum(axis=1)",
            ]
        )
        added, removed = [new], []
        match rng.choice("aaassslrdpc" + "fomgu" * (not has_changed_rows)):
            case "a":
                line = f"df['{new}'] = {value}"
            case "s":
                line = f"df = df.assign({new}=lambda df: {value})"
            case "l":
                line, added = f"df.loc[{test}, '{x}'] *= 2", []
            case "r":
                line = f"df.rename(columns={{'{x}': '{fresh}'}}, inplace=True)"
                added, removed = [fresh], [x]
            case "d" if len(columns) > 2:
                line, added, removed = f"del df['{x}']", [], [x]
            case "p" | "d":
                line = f"alias = df; alias['{new}'] = {value}"
            case "c":
                line, added = f"copy = df.copy(); copy['{new}'] = {value}", []
            case kind:
                has_changed_rows = True
                line, added = {
                    "f": (f"df = df[{test}].copy()", []),
                    "o": (f"df = df.sort_values('{x}')", []),
                    "m": ("df = df.merge(orders[['k', 'v']], on='k')", ["v"]),
                    "u": (f"df = pd.concat([df, df.assign({x}=df.{y})], ignore_index=True)", []),
                    "g": ("df = df.groupby('k', as_index=False).sum()", []),
                }[kind]
        lines.append(line)
        columns = [c for c in dict.fromkeys(columns + added) if c not in removed]
    return "\n".join([*lines, "result = df"])
