import { type Rule, dotted, nameOf, placeIn } from '../../src/api.js'

export const needsSync: Rule = {
  id: 'needs-sync',
  summary: 'A live object differs from Git only because Git has changed since the last sync.',
  severity: 'note',
  explain: ({ resource, path, live, state }) =>
    state === 'behind'
      ? [
          {
            severity: 'note',
            stage: 'controller',
            fields: [{ path, live }],
            message: `${nameOf(resource)} needs a sync: ${dotted(path)} has changed in Git since it was last applied`,
            cause: placeIn(resource, ...path),
            ignorable: false,
            remedies: [{ kind: 'source', description: `run argocd app sync ${resource.target.name}` }],
          },
        ]
      : [],
}
