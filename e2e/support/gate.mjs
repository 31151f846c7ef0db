/** `held` stays pending until `release()`, so that a test decides when an answer arrives. */
export function gate() {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  return { held, release };
}
