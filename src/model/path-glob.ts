export { classTest, pathGlob } from './glob.js'
