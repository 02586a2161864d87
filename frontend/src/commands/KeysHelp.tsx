import { t } from "../i18n";
import { Dialog } from "../ui/Dialog";
import { commandGroups } from "./commands";
import { Keys } from "./Keys";

export function KeysHelp() {
  return (
    <Dialog isWide title={t().keys.title}>
      <div class="keys-help">
        {commandGroups().map(({ title, commands }) => (
          <section key={title}>
            <h3 class="eyebrow">{title}</h3>
            <dl>
              {commands.map(
                ({ label, keys }) =>
                  keys && (
                    <div key={keys}>
                      <dt>{label}</dt>
                      <dd>
                        <Keys keys={keys} />
                      </dd>
                    </div>
                  ),
              )}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
