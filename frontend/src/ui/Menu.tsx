import { Check, type LucideIcon } from "lucide-preact";
import type { TargetedKeyboardEvent } from "preact";
import { IconButton } from "./Button";
import { Layer } from "./Dialog";
import { closeOverlay, showOverlay } from "./overlay";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  isChecked?: boolean;
  isDanger?: boolean;
  run(): unknown;
}

/** Groups of items, drawn with a line between them. */
export type MenuGroups = (MenuItem | false | undefined)[][];

export function showMenu(anchor: Element, label: string, groups: MenuGroups): void {
  const filled = groups.map((group) => group.filter((item) => !!item)).filter((group) => group.length > 0);
  showOverlay(
    <Layer label={label} anchor={anchor} class="popover">
      <div role="menu" aria-label={label} onKeyDown={moveFocus}>
        {filled.map((group) => (
          // biome-ignore lint/a11y/useSemanticElements: a fieldset is not allowed in a menu.
          <div role="group" class="menu-group" key={group[0]?.label}>
            {group.map((item) => (
              <Item key={item.label} item={item} />
            ))}
          </div>
        ))}
      </div>
    </Layer>,
  );
}

function Item({ item }: { item: MenuItem }) {
  const Icon = item.isChecked ? Check : item.icon;
  const role =
    item.isChecked === undefined
      ? ({ role: "menuitem" } as const)
      : ({ role: "menuitemcheckbox", "aria-checked": item.isChecked } as const);
  return (
    <button
      type="button"
      class="menu-item"
      data-danger={item.isDanger}
      onClick={() => {
        closeOverlay();
        item.run();
      }}
      {...role}
    >
      {Icon ? <Icon /> : <span class="menu-no-icon" />}
      <span class="truncate">{item.label}</span>
    </button>
  );
}

function moveFocus(event: TargetedKeyboardEvent<HTMLElement>): void {
  const items = [...event.currentTarget.querySelectorAll("button")];
  const index = items.indexOf(document.activeElement as HTMLButtonElement);
  const target = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: -1 }[event.key];
  if (target === undefined) return;
  event.preventDefault();
  items.at(target % items.length)?.focus();
}

export function MenuButton(props: {
  icon: LucideIcon;
  label: string;
  class?: string;
  tabIndex?: number;
  items(anchor: Element): MenuGroups;
}) {
  const { items, ...button } = props;
  return (
    <IconButton
      {...button}
      aria-haspopup="menu"
      onClick={({ currentTarget }) => showMenu(currentTarget, props.label, items(currentTarget))}
    />
  );
}
