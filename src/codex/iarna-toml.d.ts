// The package's index would load its parser too.
declare module '@iarna/toml/stringify.js' {
  export { stringify as default } from '@iarna/toml';
}
