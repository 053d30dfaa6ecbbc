import { sourceLook } from "../api/sources";
import { Icon } from "./Icon";
import { platformIcon } from "./platforms";

export function PlatformIcon({ source, size = 13 }: { source: string; size?: number }) {
  const { platform } = sourceLook(source);
  return <Icon icon={platformIcon(platform)} size={size} class={`platform platform-${platform}`} />;
}

/** A source's icon and short name. Its full name is the tooltip. */
export function SourceName({ name }: { name: string }) {
  const { platform, platform_name, label } = sourceLook(name);
  return (
    <span class="source-name" title={platform === "other" ? name : `${platform_name}: ${name}`}>
      <PlatformIcon source={name} />
      {label}
    </span>
  );
}
