import * as z from 'zod/mini'
import { STRATEGIES } from '../../model/application.js'
import { described, optional } from './described.js'

const text = () => z.string().check(z.minLength(1))
const pointer = () => z.string().check(z.regex(/^\/./, 'must be a JSON pointer, such as /spec/replicas'))
const scalar = () => z.union([z.string(), z.number(), z.boolean()])

const condition = z.strictObject({
  field: described(pointer(), 'A JSON pointer. A * that it shares with the changed field means the same list item.'),
  is: optional(z.array(scalar()), 'The field has one of these values. Strings are globs.'),
  isNot: optional(z.array(scalar()), 'The field is absent, or has none of these values. Strings are globs.'),
  exists: optional(z.boolean(), 'The field is declared, or is not. This is the test when no other is given.'),
})

const reference = z.strictObject({
  group: optional(z.string(), 'API group of the object that holds the name. Leave it out for the core group.'),
  kind: described(text(), 'Kind of the object that holds the name.'),
  nameFields: described(z.array(pointer()).check(z.minLength(1)), 'JSON pointers to the name; * is every item.'),
  itemNames: optional(text(), 'A key beside the name. If it lists names, only the list items with those names change.'),
  when: optional(z.array(condition), 'Conditions on the object that holds the name. All must hold.'),
})

/** What one controller does to a kind. The built-in table and `controllers` in the configuration share this form. */
export const controllerRow = z.strictObject({
  controller: described(text(), 'Its name as messages give it, such as "the tenant operator".'),
  group: optional(z.string(), 'API group of the objects that it changes, as a glob. Leave it out for the core group.'),
  kind: described(text(), 'Kind of the objects that it changes, as a glob.'),
  name: optional(text(), 'Only objects whose name fits this glob.'),
  namespace: optional(text(), 'Only objects whose namespace fits this glob.'),
  when: optional(z.array(condition), 'Conditions on the object. All must hold.'),
  namedBy: optional(reference, 'Only objects that another object in their namespace names.'),
  platform: optional(z.enum(['openshift', 'aks']), 'Only on clusters of this platform.'),
  argoCdBefore: optional(
    z.string().check(z.regex(/^\d+\.\d+\.\d+$/, 'must be a full version, such as 3.4.0')),
    'Only under a release of Argo CD older than this.',
  ),
  fields: described(
    z.array(pointer()).check(z.minLength(1)),
    'JSON pointers to the fields that it changes. * is every item or key, and a last step of ** is everything below.',
  ),
  action: optional(
    z.enum(['overwrites', 'sets', 'fills', 'removes', 'drops-zero', 'appends', 'sorts']),
    'What it does to a declared field: overwrites (the default) any value, fills an empty one, removes it, ' +
      'drops it when it is false, 0 or empty (drops-zero), appends to a list or map, or sorts a list. ' +
      'With sets, it writes the field whether or not it is declared.',
  ),
  value: optional(z.json(), 'What it writes or appends, if that is always the same. Declaring this ends the drift.'),
  onAdmission: optional(z.boolean(), 'The change is made by an admission webhook, so server-side diff hides it.'),
  visibleUnder: optional(z.array(z.enum(STRATEGIES)), 'The diff strategies that show it, where the action misleads.'),
  managers: optional(z.array(text()), 'Its field managers, as metadata.managedFields names them.'),
  required: optional(z.boolean(), 'The field has to stay in Git, so removing it is not offered as a fix.'),
  offSwitch: optional(
    z.strictObject({ field: pointer(), value: scalar() }),
    'A field and value by which an object opts out. Setting it is offered as a fix.',
  ),
  consequence: optional(text(), 'What changing the field in Git does to the cluster. With one, that fix is unsafe.'),
  assumption: optional(text(), 'What must also be true. With one, findings are warnings instead of errors.'),
  advice: optional(text(), 'How to end the drift, as an imperative. It is shown beside the fixes.'),
  link: optional(text(), 'Where this behaviour is documented.'),
})

export type ControllerRow = z.infer<typeof controllerRow>
export type Condition = z.infer<typeof condition>
