// The build bundles Ruby files as text.
declare module '*.rb' {
  const source: string;
  export default source;
}
