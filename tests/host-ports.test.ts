/** Every host port's contract, against the real DSH without the rest of the plugin. */
import { testHostContracts } from './contracts/run.ts'

await testHostContracts()
