import type { IconNode } from "lucide";
import type { ButtonHTMLAttributes, ComponentChildren } from "preact";
import { classes } from "./classes";
import { Icon } from "./Icon";

export type ButtonVariant = "default" | "primary" | "accent" | "ghost" | "danger";

interface Look {
  variant?: ButtonVariant;
  small?: boolean;
  icon?: IconNode;
  class?: string;
}

type ButtonProps = Omit<ButtonHTMLAttributes<HTMLButtonElement>, "class" | "icon"> & Look;

export function buttonClass({ variant = "default", small, class: className }: Look): string {
  return classes("button", `button-${variant}`, small && "button-small", className);
}

export function Button({ variant, small, icon, class: extra, children, ...rest }: ButtonProps) {
  return (
    <button type="button" class={buttonClass({ variant, small, class: extra })} {...rest}>
      {icon && <Icon icon={icon} size={15} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: IconNode; label: string }) {
  const className = classes("button-icon", rest.class);
  return <Button variant="ghost" aria-label={label} title={label} {...rest} class={className} />;
}

export function LinkButton(props: Look & { href: string; children: ComponentChildren }) {
  return (
    <a href={props.href} class={buttonClass(props)}>
      {props.icon && <Icon icon={props.icon} size={15} />}
      {props.children}
    </a>
  );
}
