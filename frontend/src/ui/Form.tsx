import "./form.css";
import { CircleAlert } from "lucide-preact";
import { type ComponentChildren, createContext, type FormHTMLAttributes } from "preact";
import { useContext, useId, useRef, useState } from "preact/hooks";
import { ApiError } from "../api/errors";
import { describeError, describeField } from "../i18n/errors";
import { Button } from "./Button";

const FormState = createContext<{ isBusy: boolean; error?: unknown; isAboutAField?: boolean }>({
  isBusy: false,
});

/** What was typed, by field name. A ticked box gives "on". */
export type Values = (name: string) => string;

interface FormProps extends Omit<FormHTMLAttributes<HTMLFormElement>, "onSubmit"> {
  onSubmit(values: Values, form: HTMLFormElement): Promise<unknown>;
}

/** Submits once at a time, keeps what was typed, and shows a failure by the field that it is about. */
export function Form({ onSubmit, children, ...rest }: FormProps) {
  const [state, setState] = useState<{ isBusy: boolean; error?: unknown; isAboutAField?: boolean }>({
    isBusy: false,
  });
  const isSubmitting = useRef(false);

  async function submit(form: HTMLFormElement): Promise<void> {
    if (isSubmitting.current) return;
    isSubmitting.current = true;
    setState({ isBusy: true });
    try {
      const data = new FormData(form);
      await onSubmit((name) => String(data.get(name) ?? ""), form);
      setState({ isBusy: false });
    } catch (error) {
      const names = error instanceof ApiError ? Object.keys(error.fields) : [];
      const field = [...form.querySelectorAll<HTMLInputElement>(".field input")].find(({ name }) =>
        names.includes(name),
      );
      field?.focus();
      setState({ isBusy: false, error, isAboutAField: field !== undefined });
    }
    isSubmitting.current = false;
  }

  return (
    <form
      class="form"
      onSubmit={(event) => {
        event.preventDefault();
        void submit(event.currentTarget);
      }}
      {...rest}
    >
      <FormState.Provider value={state}>{children}</FormState.Provider>
    </form>
  );
}

export function Problem({ children }: { children: ComponentChildren }) {
  return (
    <p class="problem" role="alert">
      <CircleAlert />
      <span>{children}</span>
    </p>
  );
}

export function FormProblem() {
  const { error, isAboutAField } = useContext(FormState);
  return error && !isAboutAField ? <Problem>{describeError(error)}</Problem> : null;
}

export function SubmitButton(props: { kind?: "primary" | "plain"; children: ComponentChildren }) {
  return <Button type="submit" kind="primary" isBusy={useContext(FormState).isBusy} {...props} />;
}

/** The end of most forms: what went wrong, and the buttons. */
export function FormActions({ submit, children }: { submit: string; children?: ComponentChildren }) {
  return (
    <>
      <FormProblem />
      <div class="form-actions">
        <SubmitButton>{submit}</SubmitButton>
        {children}
      </div>
    </>
  );
}

/** For addresses and user names, which a phone's keyboard must leave alone. */
export const VERBATIM = { autocapitalize: "off", autocorrect: "off", spellcheck: false } as const;

interface FieldProps {
  name: string;
  label: string;
  hint?: string;
  type?: "text" | "password" | "email";
  defaultValue?: string;
  placeholder?: string;
  autocomplete?: string;
  inputMode?: "url";
  required?: boolean;
  autofocus?: boolean;
  minLength?: number;
  maxLength?: number;
}

export function Field({ label, hint, type, ...input }: FieldProps) {
  const id = useId();
  const problem = describeField(useContext(FormState).error, input.name);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        class="input"
        type={(type ?? "text") as "text"}
        aria-invalid={problem !== undefined}
        aria-describedby={problem || hint ? `${id}-note` : undefined}
        {...input}
      />
      {(problem || hint) && (
        <p id={`${id}-note`} class={problem ? "field-problem" : "hint"} role={problem ? "alert" : undefined}>
          {problem ?? hint}
        </p>
      )}
    </div>
  );
}
