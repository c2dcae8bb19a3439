export { installOnce as default } from '../../dev/driver/host.ts'
