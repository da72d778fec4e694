botmesh-voice-unclear = Não consegui entender seu áudio. Tente de novo ou escreva a mensagem.
botmesh-voice-too-large = Esse áudio é grande demais. Envie um mais curto ou escreva a mensagem.
botmesh-voice-too-long = Só consigo ouvir áudios de até { $seconds } segundos. Envie um mais curto ou escreva a mensagem.
botmesh-voice-too-many = { $count ->
    [one] Só ouvi o primeiro dos seus áudios. Envie os outros de novo.
   *[other] Só ouvi os primeiros { $count } áudios. Envie os outros de novo.
}
