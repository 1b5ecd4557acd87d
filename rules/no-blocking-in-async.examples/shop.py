import asyncio
import time


def pause():
    time.sleep(1)  # cfdb:no-match


async def retry():
    time.sleep(1)  # cfdb:match


async def retry_through_a_helper():
    pause()  # cfdb:match


async def retry_elsewhere():
    await asyncio.to_thread(lambda: time.sleep(1))  # cfdb:no-match
    await asyncio.sleep(1)  # cfdb:no-match
