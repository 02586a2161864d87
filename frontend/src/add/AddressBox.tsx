import { Globe } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n";
import { Form, FormProblem, SubmitButton, type Values, VERBATIM } from "../ui/Form";

interface Props {
  /** Looked up at once. */
  initial?: string;
  takesFocus?: boolean;
  onSubmit(url: string, values: Values): Promise<unknown>;
  children?: ComponentChildren;
}

export function AddressBox({ initial, takesFocus, onSubmit, children }: Props) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (initial) input.current?.form?.requestSubmit();
    else if (takesFocus) input.current?.focus();
  }, []);

  return (
    <Form onSubmit={(values) => onSubmit(values("address").trim(), values)}>
      <div class="address-box">
        <Globe />
        <input
          ref={input}
          name="address"
          inputMode="url"
          aria-label={t().add.address}
          placeholder={t().add.address}
          defaultValue={initial}
          required
          {...VERBATIM}
        />
        <SubmitButton>{t().add.find}</SubmitButton>
      </div>
      <FormProblem />
      {children}
    </Form>
  );
}
