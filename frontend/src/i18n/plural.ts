/** Returns a function that picks the form for a count, and writes the count in place of `#`. */
export function pluralIn(language: string) {
  const rules = new Intl.PluralRules(language);
  const numbers = new Intl.NumberFormat(language);
  return (one: string, other: string) => (count: number) =>
    (rules.select(count) === "one" ? one : other).replace("#", numbers.format(count));
}
