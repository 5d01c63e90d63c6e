import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { isEmpty, withValue } from '../../../src/model/json.js'
import { jqKey, toPointer } from '../../../src/model/path.js'
import { splitApiVersion } from '../../../src/model/manifest.js'
import { groupBy } from '../../../src/system/collections.js'
import { printYaml } from '../../../src/yaml/print.js'
import { application, write } from '../../support/repository.js'
import { pathOf } from '../lab/writes.js'
import { KINDS, METADATA, WIDGET_DEFINITION } from './kinds.js'

/** Those with sync options go through a second round of sync and writes, since only that shows what the options do. */
const APPLICATIONS = [
  { name: 'shop', weight: 9 },
  { name: 'shop-webhooks', weight: 2, compareOptions: ['IncludeMutationWebhook=true'] },
  { name: 'shop-twice', weight: 4, twice: true },
  { name: 'shop-respect', weight: 3, syncOptions: ['RespectIgnoreDifferences=true'], twice: true },
  { name: 'shop-replace', weight: 2, syncOptions: ['Replace=true'], twice: true },
]
const MANAGERS = { tuner: 6, 'kube-controller-manager': 2, 'kubectl-edit': 1 }
/** argocd-cm's rules hold for a whole kind, so only objects that are meant to fall under one have this manager. */
const SHARED_MANAGER = 'fleet-tuner'

/** Draws that depend on nothing but the label, so that an object is the same however many are generated. */
function drawsFor(label) {
  let count = 0
  const fraction = () => createHash('sha256').update(`${label}/${count++}`).digest().readUInt32BE() / 2 ** 32
  const one = (items) => items[Math.floor(fraction() * items.length)]
  const weighted = (items) => one(items.flatMap((item) => Array(item.weight).fill(item)))
  /** A key of the object, as often as its value says. `false` and `undefined` are never. */
  const key = (weights) => one(Object.entries(weights).flatMap(([name, weight]) => Array(weight || 0).fill(name)))
  return { one, weighted, key, chance: (share) => fraction() < share }
}

function drawDeclared(draw, field) {
  const optional = !field.required
  const form = draw.key({
    value: 9,
    absent: optional && 3,
    null: optional && (field.failsOnNull ? 1 : 2),
    zero: optional && field.zero !== undefined && 3,
    default: field.default !== undefined && 3,
    odd: field.odd && 9,
  })
  const values = { absent: undefined, null: null, value: field.value, zero: field.zero, default: field.default }
  return form === 'odd' ? draw.one(field.odd) : values[form]
}

/** A write as a `controllers` row says it, and as the `edit` that the lab makes. */
function drawWrite(draw, field, declared) {
  const { pointer, item, entry, required, shared } = field
  const isFilled = declared !== undefined && !isEmpty(declared)
  const isList = item !== undefined
  const set = (value, at = pointer) => {
    const isBlank = declared !== undefined && !isFilled && field.default === undefined
    const narrower = at !== pointer ? 'sets' : isFilled ? 'overwrites' : isBlank ? 'fills' : 'sets'
    return { action: draw.chance(0.7) ? narrower : 'sets', pointer: at, value, edit: { set: at, value } }
  }
  const remove = (at) => ({ action: 'removes', pointer: at, edit: { remove: at } })
  const writes = {
    change: () => set(field.other),
    same: () => set(field.value),
    default: () => set(field.default),
    zero: () => set(field.zero),
    respell: () => set(draw.one([field.value, ...field.odd].filter((spelling) => spelling !== declared))),
    remove: () => remove(pointer),
    removeMember: () => remove(pointer + toPointer([isList ? declared.length - 1 : Object.keys(declared)[0]])),
    append: () => ({ action: 'appends', pointer, value: item, edit: { append: pointer, value: item } }),
    prepend: () => set([item, ...declared]),
    addKey: () => set(Object.values(entry)[0], pointer + toPointer(Object.keys(entry))),
    reorder: () =>
      typeof item === 'string'
        ? { action: 'sorts', pointer, edit: { set: pointer, value: declared.toSorted() } }
        : set(declared.toReversed()),
  }
  const chosen = draw.key({
    change: !shared && (isFilled && (isList || entry) ? 2 : 8),
    same: !shared && 1,
    default: field.default !== undefined && 2,
    zero: isFilled && !required && !shared && (isList || entry) && 1,
    respell: field.odd && 8,
    remove: declared !== undefined && !required && !shared && 3,
    removeMember: isFilled && (isList || entry) && 2,
    append: isFilled && isList && 6,
    prepend: isFilled && isList && 1,
    addKey: entry && 6,
    reorder: isFilled && isList && 4,
  })
  return writes[chosen]()
}

const toJq = (steps) => steps.map((step) => (typeof step === 'number' ? `[${step}]` : jqKey(step))).join('')

function drawIgnore(draw, { field, declared, write }) {
  const by = draw.key({ pointer: 4, jq: 3, manager: 4 })
  const where = draw.chance(0.2) ? 'argocd-cm' : 'Application'
  if (by === 'manager') return { by, where, reach: draw.chance(0.85) ? 'exact' : 'wrong' }
  const exact = pathOf(write?.pointer ?? field.pointer)
  const isWhole = !write || write.pointer === field.pointer
  const members =
    isWhole &&
    (field.item !== undefined
      ? [0, declared?.length ?? 0]
      : field.entry && Object.keys({ ...field.value, ...field.entry }))
  const isKeyed = isWhole && field.type === 'keyed list'
  const reach = draw.key({ exact: 6, parent: exact.length > 2 && 3, child: members && 4, key: isKeyed && 3, wrong: 1 })
  const steps = {
    exact: () => exact,
    parent: () => exact.slice(0, -1),
    child: () => [...exact, draw.one(members)],
    key: () => [...exact, draw.one([0, 1]), Object.keys(field.item)[0]],
    wrong: () => [...exact.slice(0, -1), 'elsewhere'],
  }[reach]()
  // A pointer in argocd-cm reaches every object of the kind, so few are put there.
  if (by === 'pointer')
    return { by, where: reach !== 'key' && draw.chance(0.1) ? where : 'Application', reach, text: toPointer(steps) }
  const selectsItem = reach === 'child' && field.item?.name && draw.chance(0.6)
  const everyItem = draw.chance(0.3) ? toJq(steps).replaceAll(/\[\d+\]/g, '[]?') : toJq(steps)
  return {
    by,
    where,
    reach,
    text: selectsItem ? `${toJq(exact)}[]? | select(.name == "${field.item.name}")` : everyItem,
  }
}

/** What is declared, written and ignored at one field. */
function drawPart(draw, field, ignoredShare) {
  const declared = drawDeclared(draw, field)
  const write = draw.chance(0.88) ? drawWrite(draw, field, declared) : undefined
  const ignore = draw.chance(ignoredShare) ? drawIgnore(draw, { field, declared, write }) : undefined
  const isShared = ignore?.by === 'manager' && ignore.where === 'argocd-cm' && ignore.reach === 'exact'
  const manager = isShared ? SHARED_MANAGER : draw.key(MANAGERS)
  const isRefused = field.leavesDefault && write?.pointer === field.pointer && isEmpty(write.value ?? null)
  const part = { field, declared, write, onAdmission: draw.chance(0.25) && !isRefused, manager, ignore }
  if (!write || field.shared || !['sets', 'appends', 'removes'].includes(write.action) || !draw.chance(0.15))
    return [part]

  const { pointer } = field
  // Putting back what Git declares would end a drift that was real a moment before.
  const value = draw.one([field.value, field.other].filter((one) => !isDeepStrictEqual(one, declared)))
  const rival = { action: 'sets', pointer, value, edit: { set: pointer, value } }
  return [part, { field, declared, write: rival, onAdmission: false, manager: 'rival' }]
}

function drawRecipe(seed, index) {
  const draw = drawsFor(`${seed}/${index}`)
  const name = `o${index}`
  const kind = draw.weighted(KINDS)
  const home = draw.weighted(APPLICATIONS)
  const drawField = () => draw.one(draw.chance(0.12) ? METADATA : kind.fields)
  const fields = [drawField(), ...(draw.chance(0.3) ? [drawField()] : [])]
  const extent = ({ pointer, within = {} }) => `${Object.keys(within)[0] ?? pointer}/`
  const [first, second] = fields.map(extent)
  if (second && (first.startsWith(second) || second.startsWith(first))) fields.pop()

  const parts = fields.flatMap((field) => drawPart(draw, field, home.name === 'shop-respect' ? 0.9 : 0.45))
  const syncOption = draw.key({
    '': 16,
    'ServerSideApply=true': 2,
    'ServerSideApply=false': 1,
    'Replace=true': home.twice && 2,
  })
  const recipe = { name, kind, home, parts, syncOption }
  return mayFailComparison(recipe) ? { ...recipe, home: { ...home, name: `only-${name}`, twice: true } } : recipe
}

/** Such an object gets an Application of its own, so that it takes no other verdict with it. */
function mayFailComparison({ kind, home, parts, syncOption }) {
  // What server-side apply refuses can be created in another way, and is then compared by server-side apply's code.
  const isCreatedOtherwise = syncOption || home.syncOptions?.includes('Replace=true')
  return parts.some(({ field, declared, ignore }) => {
    const isRefused = field.isUnknown ? declared !== undefined : declared === null && kind.resource === 'widgets'
    return (isRefused && isCreatedOtherwise) || (field.failsOnNull && declared === null) || ignore?.reach === 'key'
  })
}

function objectOf({ name, kind, parts, syncOption }) {
  const { apiVersion, kind: kindName, ...rest } = kind.base
  let object = { apiVersion, kind: kindName, metadata: { name }, ...rest }
  for (const { field, declared } of parts) {
    for (const [pointer, value] of [...Object.entries(field.within ?? {}), [field.pointer, declared]])
      object = withValue(object, pathOf(pointer), value)
  }
  return syncOption
    ? withValue(object, ['metadata', 'annotations', 'argocd.argoproj.io/sync-options'], syncOption)
    : object
}

const groupKindOf = ({ kind: { base } }) => ({ group: splitApiVersion(base.apiVersion).group, kind: base.kind })

function ruleOf({ recipe: { name }, manager, ignore: { by, where, reach, text } }) {
  const isShared = where === 'argocd-cm'
  if (by === 'pointer') return { jsonPointers: [text] }
  if (by === 'jq') return { jqPathExpressions: [isShared ? `select(.metadata.name == "${name}") | ${text}` : text] }
  return { managedFieldsManagers: [reach === 'wrong' ? 'someone-else' : manager] }
}

const partsOf = (recipes) => recipes.flatMap((recipe) => recipe.parts.map((part) => ({ recipe, ...part })))
const ignoredIn = (where, recipes) => partsOf(recipes).filter(({ ignore }) => ignore?.where === where)

function settingsFor(recipes) {
  const keyOf = ({ recipe }) => Object.values(groupKindOf(recipe)).filter(Boolean).join('_')
  const byKind = groupBy(ignoredIn('argocd-cm', recipes), keyOf)
  const data = {}
  for (const [key, ofKind] of byKind) {
    const rule = {}
    for (const [type, [entry]] of ofKind.flatMap((part) => Object.entries(ruleOf(part))))
      rule[type] = [...new Set([...(rule[type] ?? []), entry])]
    data[`resource.customizations.ignoreDifferences.${key}`] = printYaml(rule)
  }
  const metadata = { name: 'argocd-cm', namespace: 'argocd', labels: { 'app.kubernetes.io/part-of': 'argocd' } }
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data }
}

function applicationFor({ name, syncOptions = [], compareOptions = [] }, recipes) {
  const ignoreDifferences = ignoredIn('Application', recipes).map((part) => ({
    ...groupKindOf(part.recipe),
    name: part.recipe.name,
    ...ruleOf(part),
  }))
  const syncPolicy = { automated: null, syncOptions: ['ServerSideApply=false', ...syncOptions] }
  const annotations = { 'argocd.argoproj.io/compare-options': ['ServerSideDiff=false', ...compareOptions].join() }
  return application(name, { destination: { namespace: 'shop' }, syncPolicy, ignoreDifferences }, { annotations })
}

function rowOf({ recipe, write: { action, pointer, value }, onAdmission, manager }) {
  const { group, kind } = groupKindOf(recipe)
  return {
    controller: onAdmission ? 'the webhook' : manager,
    ...(group && { group }),
    kind,
    name: recipe.name,
    fields: [pointer],
    action,
    ...(value !== undefined && { value }),
    ...(onAdmission ? { onAdmission } : { managers: [manager] }),
  }
}

function legendOf(recipe) {
  const described = partsOf([recipe]).flatMap((part) => {
    const { field, declared, write, onAdmission, manager, ignore } = part
    const at = write?.pointer === field.pointer ? '' : ` ${write?.pointer.slice(field.pointer.length)}`
    const value = write?.value === undefined ? '' : ` ${JSON.stringify(write.value)}`
    const written = write ? `${onAdmission ? 'webhook' : manager} ${write.action}${at}${value}` : 'no write'
    return [
      `${field.pointer} (${field.type}), Git ${JSON.stringify(declared) ?? 'absent'}, ${written}`,
      ignore && `${ignore.where} ignores (${ignore.reach}) ${JSON.stringify(ruleOf(part))}`,
    ]
  })
  const { name, syncOptions = [], compareOptions = [] } = recipe.home
  const where = ['in', name, ...syncOptions, ...compareOptions].join(' ')
  return [where, recipe.syncOption && `annotated ${recipe.syncOption}`, ...described].filter(Boolean).join(' | ')
}

const MOST_DRAWS = 200_000

/** Writes the case of a seed, without a verdict. `like` keeps only the objects whose legend it matches. */
export function generate(folder, seed, count, release, like = /./) {
  const recipes = []
  for (let index = 0; recipes.length < count && index < MOST_DRAWS; index++) {
    const recipe = drawRecipe(seed, index)
    if (like.test(legendOf(recipe))) recipes.push(recipe)
  }
  const writes = partsOf(recipes).filter(({ write }) => write)
  const homes = groupBy(recipes, ({ home }) => home.name)
  const files = {
    '.driftlint.yaml': {
      version: 1,
      assume: { argoCdVersion: release, kubernetesVersion: '1.34' },
      controllers: writes.map(rowOf),
    },
    'argocd/argocd-cm.yaml': settingsFor(recipes),
    'argocd/definitions.yaml': application('definitions', { destination: { namespace: 'shop' }, syncPolicy: null }),
    'definitions/widgets.yaml': WIDGET_DEFINITION,
  }
  for (const [name, residents] of homes) {
    files[`argocd/${name}.yaml`] = applicationFor(residents[0].home, residents)
    // The escape keeps an object's own option from being switched on with the strategy.
    const text = residents.map(objectOf).map(printYaml).join('---\n')
    files[`${name}/objects.yaml`] = text.replaceAll('ServerSideApply=false', '"ServerSideApply\\x3dfalse"')
  }
  const idOf = (recipe) => `${recipe.kind.base.kind}/${recipe.name}`
  const spec = {
    about: `Generated from the seed ${seed}.`,
    legend: Object.fromEntries(recipes.map((recipe) => [idOf(recipe), legendOf(recipe)])),
    applications: [...homes.keys()].map((name) => files[`argocd/${name}.yaml`]),
    cluster: {
      crds: ['repo/definitions/widgets.yaml'],
      secondRound: [...homes.keys()].filter((name) => homes.get(name)[0].home.twice),
      admission: writes
        .filter(({ onAdmission }) => onAdmission)
        .map(({ recipe, write: { edit } }) => ({ resource: recipe.kind.resource, name: recipe.name, ...edit })),
      writes: writes
        .filter(({ onAdmission }) => !onAdmission)
        .map(({ recipe, manager, write: { edit } }) => ({ to: idOf(recipe), by: manager, ...edit })),
    },
  }
  fs.rmSync(path.join(folder, 'repo'), { recursive: true, force: true })
  write(path.join(folder, 'repo'), files)
  write(folder, { 'case.json': `${JSON.stringify(spec, null, 1)}\n` })
}
