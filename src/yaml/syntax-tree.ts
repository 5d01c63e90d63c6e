import { type Document, type ScalarTag, parseDocument } from 'yaml'
import { GO_FALSE, GO_INTEGER, GO_TRUE, parseGoInteger } from './load.js'

const goTags: ScalarTag[] = [
  { tag: 'tag:yaml.org,2002:bool', default: true, test: GO_TRUE, resolve: () => true },
  { tag: 'tag:yaml.org,2002:bool', default: true, test: GO_FALSE, resolve: () => false },
  { tag: 'tag:yaml.org,2002:int', default: true, test: GO_INTEGER, resolve: parseGoInteger },
]

/** One document with its positions. Several times slower than `parseDocuments`, so only for tracing and editing. */
export function parseSyntaxTree(text: string): Document.Parsed {
  return parseDocument(text, {
    customTags: (tags) => [...goTags, ...tags],
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'silent',
  })
}
