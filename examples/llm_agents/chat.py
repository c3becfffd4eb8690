"""The executor: one call to an OpenAI-style chat-completions endpoint.

What an executor returns or raises goes into the reel, so the key is kept out of both.
"""

import sys
from dataclasses import dataclass, field

import httpx


class ChatError(Exception):
    pass


@dataclass
class Chat:
    client: httpx.AsyncClient
    base_url: str
    model: str
    key: str = field(repr=False)

    async def ask(self, prompt: str) -> str:
        # The text of an error may quote the URL, a header or the response: pass none of it on.
        try:
            return await self._post(prompt)
        except httpx.HTTPStatusError as error:
            problem = f"HTTP status {error.response.status_code}"
        except Exception as error:
            problem = type(error).__name__
        print(f"A call failed: {problem}", file=sys.stderr)
        raise ChatError(problem)

    async def _post(self, prompt: str) -> str:
        response = await self.client.post(
            f"{self.base_url.rstrip('/')}/chat/completions",
            headers={"Authorization": f"Bearer {self.key}"} if self.key else {},
            json={"model": self.model, "messages": [{"role": "user", "content": prompt}]},
            timeout=None,  # the job has its own
        )
        response.raise_for_status()
        answer: str = response.json()["choices"][0]["message"]["content"]
        return answer.replace(self.key, "[key]") if self.key else answer
