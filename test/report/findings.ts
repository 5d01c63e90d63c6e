export function at(file, line, column = 3, endColumn = 14) {
  return { file, line, column, endLine: line, endColumn }
}

export function target(name, fields = {}) {
  const origin = { kind: 'file', from: `argocd/${name}.yaml` }
  const common = { strategy: 'client-side', status: 'checked', destination: 'in-cluster', objects: 2 }
  return { id: `main/argocd/${name}`, name, origin, ...common, ...fields }
}

export function unchecked(name, fields = {}) {
  const reason = 'chart vault 0.31.0 is not cached'
  return target(name, { status: 'not-checked', reasonCode: 'offline', reason, objects: 0, ...fields })
}

export function finding({ application = 'shop', kind = 'Deployment', name = 'web', ...fields } = {}) {
  return {
    rule: 'hpa-replicas',
    severity: 'error',
    message: `${kind} ${name} drifts`,
    details: [],
    application,
    applicationId: `main/argocd/${application}`,
    targetId: `main/argocd/${application}`,
    resource: { group: 'apps', kind, namespace: application, name },
    fields: ['/spec/replicas'],
    location: at('shop/web.yaml', 6),
    excerpt: { text: '  replicas: 3', column: 3, endColumn: 14 },
    related: [],
    assumptions: [],
    fixes: [],
    causeId: 'cause',
    fingerprint: `${application}/${kind}/${name}`,
    ...fields,
  }
}

/** Findings with a cause and a line each. */
export function manyFindings(count, fields = {}) {
  return Array.from({ length: count }, (_, index) =>
    finding({ name: `web-${index}`, causeId: `cause-${index}`, location: at('shop/web.yaml', index + 1), ...fields }),
  )
}

export function report(findings = [], fields = {}) {
  return {
    version: 1,
    applications: [target('shop')],
    standalone: [],
    findings,
    diagnostics: [],
    suppressed: 0,
    ...fields,
  }
}

/** A report with this text in every field that the repository has a say in. */
export function reportSaying(text) {
  const location = at(text, 6)
  const saying = finding({
    application: text,
    name: text,
    message: text,
    details: [text],
    location,
    trigger: location,
    excerpt: { text, column: 1, endColumn: 3, label: text },
    upstream: { package: text, file: text, line: 1, text },
    related: [{ message: text, location }],
    assumptions: [text],
    diff: text,
    fixes: [{ description: text, kind: 'source', consequence: text, snippet: text, proven: false }],
  })
  const stale = [
    { fingerprint: 'f', rule: 'hpa-replicas', severity: 'error', target: text, resource: text, file: text },
  ]
  return report([saying, { ...saying, severity: 'note' }], {
    applications: [unchecked(text, { reason: text, guess: text })],
    diagnostics: [{ level: 'warning', message: text, location }],
    comparison: {
      base: text,
      fixed: [saying],
      unchanged: 0,
      unaffected: 0,
      loosened: [{ level: 'warning', message: text, location }],
    },
    uncheckedFiles: [{ file: text, reasonCode: 'unsupported', reason: text }],
    standalone: [unchecked(text, { reasonCode: 'leftover' })],
    applied: [],
    unsafe: [{ description: text, consequence: text, files: [text] }],
    baseline: { file: text, matched: 0, stale },
  })
}
