import * as z from 'zod/mini'
import { STRATEGIES } from '../../model/application.js'
import { described, optional } from './described.js'

export const text = () => z.string().check(z.minLength(1))
const pointer = () => z.string().check(z.regex(/^\/./, 'must be a JSON pointer, such as /spec/replicas'))
const scalar = () => z.union([z.string(), z.number(), z.boolean()])

const pointers = () => z.array(pointer()).check(z.minLength(1))
export const texts = () => z.array(text()).check(z.minLength(1))
const tested = () => z.string().check(z.regex(/^(\.\.)?\/./, 'must be a JSON pointer, such as /spec/replicas'))

const condition = z.strictObject({
  field: described(
    z.union([tested(), z.array(tested())]),
    'A JSON pointer, or several of which any will do. A * that it shares with the changed field means the same ' +
      'list item, and ../key is a key beside that field.',
  ),
  is: optional(z.array(scalar()), 'The field has one of these values. Strings are globs.'),
  isNot: optional(z.array(scalar()), 'The field is absent, or has none of these values. Strings are globs.'),
  exists: optional(z.boolean(), 'The field is declared, or is not. This is the test when no other is given.'),
})

const reference = z.strictObject({
  group: optional(z.string(), 'API group of the object that holds the name. Leave it out for the core group.'),
  kind: described(text(), 'Kind of the object that holds the name.'),
  nameFields: optional(
    pointers(),
    'JSON pointers to the name, which may be a glob; * is every item. Without them it means all objects in its ' +
      'namespace, and a Namespace means those in it.',
  ),
  otherwise: optional(pointer(), 'Where the name is if none of nameFields is declared.'),
  itemNames: optional(
    z.union([text(), texts()]),
    'Keys beside the name. If they hold names, only the list items with those names change.',
  ),
  includes: optional(pointer(), 'A list of filters with a kind and name, or matchLabels. An object must fit them all.'),
  excludes: optional(pointer(), 'A list of such filters. An object that has any of their names or labels is left out.'),
  defines: optional(
    z.strictObject({ group: pointer(), kind: pointer() }),
    'JSON pointers to a group and kind. Only objects of that kind change.',
  ),
  when: optional(z.array(condition), 'Conditions on the object that holds the name. All must hold.'),
})

const children = z.strictObject({
  group: optional(z.string(), 'Their API group. Leave it out for the core group.'),
  kind: optional(text(), 'Their kind, if it is always the same.'),
  description: described(text(), 'What they are to the object, such as "its Backups".'),
  loss: described(text(), 'What pruning them deletes.'),
  nameFields: optional(
    pointers(),
    "JSON pointers to a child's name, of which the first counts. One in Git is no copy.",
  ),
  labelsAt: optional(pointer(), "The labels that it copies, if they are not the object's own."),
  exceptLabels: optional(texts(), 'Globs of the labels that it leaves out.'),
  unlessSet: optional(texts(), 'Chart values or variables of its operator by which labels are left out.'),
})

const ACTIONS = {
  overwrites: 'any declared value; this is the default',
  sets: 'the field whether or not it is declared',
  fills: 'an empty value',
  defaults: 'an absent field whose parent is declared',
  removes: 'the field',
  'drops-zero': 'when the value is false, 0 or empty',
  appends: 'to a list or map',
  sorts: 'a list',
  'respells-duration': 'as Go writes it',
  'respells-quantity': 'as Kubernetes writes it',
  'round-trips': "all below the field through its operator's Go types",
  'injects-ca': 'into a caBundle',
  'copies-labels': 'to children, where the field is declared',
}

export type Action = keyof typeof ACTIONS

/** What one controller does to a kind. The operators' packs and `controllers` in the configuration share this form. */
export const controllerRow = z.strictObject({
  controller: described(text(), 'Its name as messages give it, such as "the tenant operator".'),
  group: optional(z.string(), 'API group of the objects that it changes, as a glob. Leave it out for the core group.'),
  kind: described(text(), 'Kind of the objects that it changes, as a glob.'),
  name: optional(text(), 'Only objects whose name fits this glob.'),
  namespace: optional(text(), 'Only objects whose namespace fits this glob.'),
  when: optional(z.array(condition), 'Conditions on the object. All must hold.'),
  namedBy: optional(reference, 'Only objects that another object in their namespace names.'),
  operator: optional(
    text(),
    'The id of a known operator. Findings are warnings where the repository does not show that it runs.',
  ),
  releases: optional(text(), 'The releases of that operator which do it, as a range such as "<1.14.0".'),
  presence: optional(
    z.enum(['implied', 'required']),
    'Whether an object that fits is itself the sign that the operator runs, or nothing is reported without another.',
  ),
  flagsOf: optional(
    text(),
    "A glob of the controller's image. The row holds only where that runs, and $(--flag) in it is that flag's value.",
  ),
  platform: optional(z.enum(['openshift', 'aks']), 'Only on clusters of this platform.'),
  argoCdBefore: optional(
    z.string().check(z.regex(/^\d+\.\d+\.\d+$/, 'must be a full version, such as 3.4.0')),
    'Only under a release of Argo CD older than this.',
  ),
  fields: described(
    pointers(),
    'JSON pointers to the fields that it changes. * is every item or key, and a last step of ** is everything below.',
  ),
  action: optional(
    z.enum(Object.keys(ACTIONS) as Action[]),
    `What it does: ${Object.entries(ACTIONS)
      .map(([action, meaning]) => `${action} (${meaning})`)
      .join(', ')}.`,
  ),
  only: optional(
    z.array(z.enum(['zeros', 'structs', 'spelling'])),
    'Confines a round trip to dropping zeros, adding empty structs, or respelling durations and quantities.',
  ),
  erases: optional(pointers(), 'The maps that it removes when a round trip leaves nothing in them.'),
  children: optional(children, 'The objects without an owner reference to which it copies labels.'),
  value: optional(z.json(), 'What it writes or appends, if that is always the same. Declaring this ends the drift.'),
  onAdmission: optional(z.boolean(), 'The change is made by an admission webhook, so server-side diff hides it.'),
  once: optional(
    z.boolean(),
    'It happens only to a new object, and the next sync undoes it. Findings are notes under self-heal.',
  ),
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
