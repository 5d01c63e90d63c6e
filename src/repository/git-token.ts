/** The header that actions/checkout sends, for one origin only. As variables, it stays off the command line. */
export function tokenSettings(
  { origin, token }: { origin: string; token: string },
  env: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const key = `http.${origin}/.extraheader`
  const taken = Number(env.GIT_CONFIG_COUNT) || 0
  return {
    GIT_CONFIG_COUNT: String(taken + 2),
    // An empty value drops any header that is configured already: GitHub refuses a request with two.
    [`GIT_CONFIG_KEY_${taken}`]: key,
    [`GIT_CONFIG_VALUE_${taken}`]: '',
    [`GIT_CONFIG_KEY_${taken + 1}`]: key,
    [`GIT_CONFIG_VALUE_${taken + 1}`]: `Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
  }
}
