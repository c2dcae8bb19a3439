/** Branch names: `dsh-` and three random words. */
import { randomInt } from 'node:crypto'

const WORDS = [
  'able brave brisk calm clear clever cosy crisp deft eager early fair fancy fine fleet fond free fresh gentle glad grand happy hardy honest jolly keen kind light lively lucky mellow merry mild neat nimble noble plain polite proud quick quiet rapid ready sharp shy sleek smart snug steady sunny swift tidy vivid warm wise witty',
  'amber aqua ash azure beige birch blue brass bronze cedar cherry clay cobalt copper coral cream ebony elm fern flax gold green hazel indigo iron ivory jade lemon lilac lime maple mint moss navy oak ochre olive onyx opal peach pearl pine plum rose ruby rust sage sand silver slate snow teal topaz umber violet willow',
  'badger bear beaver bee bison camel crab crane deer dingo dove duck eagle egret elk falcon finch fox frog gecko goose gull hare hawk heron ibis jay kiwi koala lark lemur lion llama lynx mole moose moth newt otter owl panda pony puffin quail raven robin seal stork swan tiger toad trout whale wolf wren yak',
].map((list) => list.split(' '))

export const NAME = /^dsh(-[a-z]+){3}$/

export function randomName(): string {
  return ['dsh', ...WORDS.map((words) => words[randomInt(words.length)])].join('-')
}
