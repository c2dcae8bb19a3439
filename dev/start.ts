/** `npm start`: serves the pinned DSH with the plugin, on a home of its own. */
import { existsSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { installPlugin, patchProfile, serve } from './driver/dsh.ts'
import { dshApi, SKIP_WELCOME } from './driver/generation.ts'
import { CACHE } from './paths.js'
import { sampleProject } from './tour/sample.ts'
import { startTour, TOUR_ROWS } from './tour/tour.ts'

export async function start(folder?: string): Promise<void> {
  // npm runs scripts in the checkout; a relative path means one from where the user typed.
  const given = folder === undefined ? undefined : resolve(process.env.INIT_CWD ?? '.', folder)
  if (given !== undefined && !existsSync(given)) {
    console.error(`${given} does not exist.`)
    process.exit(1)
  }
  const home = join(CACHE, 'home')
  console.log(`Installing the plugin into the DSH home ${home}`)
  await installPlugin(home)
  if (!existsSync(join(home, 'settings.yaml'))) writeFileSync(join(home, 'settings.yaml'), SKIP_WELCOME)

  const tour = process.env.DEEPSEEK_API_KEY ? undefined : await startTour()
  patchProfile(home, tour ? TOUR_ROWS : [])
  const env = tour && { DEEPSEEK_API_KEY: 'offline', DEEPSEEK_BASE_URL: tour.url }
  const dsh = await serve(home, { env, port: Number(process.env.PORT ?? 0), echo: true })
  const project = given ?? (tour && sampleProject(join(CACHE, 'sample-project')))
  if (project) await dshApi(() => dsh.url).addProject(project)

  if (tour)
    console.log(
      'DEEPSEEK_API_KEY is not set, so an offline scripted model answers. Send any message to start its tour.',
    )
  if (project) console.log(`Project: ${project}`)
  console.log(`Open ${dsh.address}`)
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void dsh.stop())
  await dsh.exited
  await tour?.close()
}
