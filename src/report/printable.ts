/** Control characters other than a tab or a line end, and the marks that reorder or break a line unseen. */
const UNSEEN = /(?!\t|\r?\n)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu

// A runner obeys a line that starts with `::`, and `##[` anywhere in a line:
// https://github.com/actions/runner/blob/main/src/Runner.Common/ActionCommand.cs
const COMMAND_AT_START = /^([^\S\n]*):(?=:)/gm
const COMMAND_ANYWHERE = /(?<=##(?:vso)?)\[/g

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
}

/** Spells out each character that would steer a terminal or hide text. */
export function visible(text: string): string {
  return text.replace(UNSEEN, escaped)
}

/** Text that is safe on a terminal and in a workflow log. Tabs and line ends stay. */
export function printable(text: string): string {
  return visible(text).replace(COMMAND_AT_START, '$1:\\').replace(COMMAND_ANYWHERE, '\\[')
}

/** As safe as `printable`, and it parses to the same value. */
export function printableJson(value: unknown): string {
  return `${visible(JSON.stringify(value, undefined, 2)).replace(COMMAND_ANYWHERE, escaped)}\n`
}

/** A file's path as part of a URI. Round brackets are encoded too, since one would end a Markdown link. */
export function uriPath(file: string): string {
  return file.split('/').map(encodeURIComponent).join('/').replaceAll('(', '%28').replaceAll(')', '%29')
}
