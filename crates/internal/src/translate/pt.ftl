botmesh-apology = Desculpe, algo deu errado. Tente novamente.

## Conversations

botmesh-timed-out = Não recebi resposta, então parei por aqui. Você pode recomeçar quando quiser.
botmesh-too-many-attempts = Não consegui entender, então parei por aqui. Você pode recomeçar quando quiser.
botmesh-interrupted = Desculpe, não consigo continuar de onde paramos. Por favor, comece de novo.
botmesh-options = Opções

## Answers that cannot be used

botmesh-ambiguous = Você quer dizer { $first } ou { $second }? Digite de novo em uma dessas formas.
botmesh-ambiguous-integer = Isso pode ser { $whole } ou um decimal. Digite um número inteiro, só com algarismos.
botmesh-need-text = Por favor, responda por escrito.
botmesh-need-integer = Por favor, responda com um número inteiro.
botmesh-need-decimal = Por favor, responda com um número.
botmesh-need-email = Por favor, responda com um e-mail, como nome@example.com.
botmesh-need-phone = Por favor, responda com um número de telefone.
botmesh-need-date = Por favor, responda com uma data, como 31/12/2030.
botmesh-need-yes-no = Por favor, responda sim ou não.
botmesh-need-choice = Por favor, escolha uma das opções.
botmesh-need-photo = Por favor, envie uma foto.
botmesh-need-media = Por favor, envie um arquivo.
botmesh-need-location = Por favor, compartilhe uma localização.

## Slash commands

botmesh-start = Olá! Envie { $prefix }help para ver o que posso fazer.
botmesh-help = Comandos:
botmesh-cancelled = Cancelado.
botmesh-reset = Pronto. Vamos começar do zero.
botmesh-id =
    Conversa: { $chat }
    Usuário: { $user }
botmesh-about-start = Dizer olá
botmesh-about-help = Ver os comandos
botmesh-about-reset = Começar do zero
botmesh-about-cancel = Parar o que estamos fazendo
botmesh-about-id = Ver o seu id e o desta conversa
botmesh-about-ping = Verificar se estou aqui
