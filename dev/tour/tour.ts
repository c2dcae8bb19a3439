import { startModel, type Model } from '../driver/model.ts'

export async function startTour(): Promise<Model> {
  const model = await startModel()
  model.fallback = 'This is the offline scripted model.'
  return model
}
