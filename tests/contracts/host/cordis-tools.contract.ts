import { assert } from 'chai'
import { runCode, textOf } from '../../../dev/driver/model.ts'
import type { HostContract } from '../contract.ts'

export default {
  async 'chats that write cells get the tools and one skill, then lose them'({ ports: { cordisTools }, scope, world }) {
    const folder = world.folder()
    const [early, standard] = [await world.newChat(folder, { ptc: true }), await world.newChat(folder)]
    const system = async (chat, cue) => textOf((await chat.turn(cue)).requests[0].messages[0])
    const stock = await system(early, 'One.')
    await cordisTools.enable(scope)
    const late = await world.newChat(folder, { ptc: true })

    const skill = (name) => runCode(`return (await tools.skill({ name: '${name}' })).name`)
    const inspect = runCode('return (await tools.cordis_inspect_list({})).providers.length > 0')
    assert.isFalse(cordisTools.usedIn(late.id))
    for (const chat of [early, late]) {
      const results = await chat.run(inspect, skill('cordis-plugin-development'), skill('editing-cordis-compositions'))
      assert.deepEqual(results.slice(0, 2), ['true', 'cordis-plugin-development'])
      assert.match(results[2], /^Error: /)
    }
    assert.isTrue(cordisTools.usedIn(late.id))
    assert.deepEqual([cordisTools.inspects('cordis_inspect_list'), cordisTools.inspects('cordis_run')], [true, false])
    assert.include(await system(early, 'Two.'), 'cordis_define')
    assert.equal(await system(early, 'Three.'), textOf(late.requests()[0].messages[0]))
    assert.notInclude((await standard.turn('One.')).requests[0].raw, 'cordis_define')
    const shipped = world.chat(await world.api.createChat(await world.api.addProject(folder), 'cordis'))
    assert.include((await shipped.turn('One.')).requests[0].raw, 'cordis_define')

    await scope.close()
    assert.equal(await system(early, 'Four.'), stock)
    assert.match((await late.run(skill('cordis-plugin-development')))[0], /^Error: /)
  },
} satisfies HostContract
