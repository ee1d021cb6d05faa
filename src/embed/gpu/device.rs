//! The little of wgpu that the encoder needs, with every failure turned into an `Error`.

use std::pin::Pin;

use futures_channel::oneshot;
use wgpu::{Buffer, BufferUsages, ErrorFilter};

use crate::{Error, Result};

type LocalFuture<T> = Pin<Box<dyn Future<Output = Result<T>>>>;

pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
}

impl Gpu {
    /// The default adapter, with default limits and no optional feature.
    pub async fn request() -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = instance.request_adapter(&Default::default()).await.map_err(Error::model)?;
        let (device, queue) = adapter.request_device(&Default::default()).await.map_err(Error::model)?;
        Ok(Self { device, queue })
    }

    fn buffer(&self, bytes: usize, usage: BufferUsages) -> Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Room for `count` 32-bit values.
    pub(super) fn storage(&self, count: usize) -> Buffer {
        self.buffer(4 * count, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    pub(super) fn readable(&self, count: usize) -> Buffer {
        self.buffer(4 * count, BufferUsages::MAP_READ)
    }

    /// By way of the queue: mapping at creation aborts when memory is short, where this reports it.
    pub(super) fn upload<T: bytemuck::Pod>(&self, values: &[T]) -> Buffer {
        let buffer = self.storage(size_of_val(values) / 4);
        self.write(&buffer, values);
        buffer
    }

    pub(super) fn write<T: bytemuck::Pod>(&self, buffer: &Buffer, values: &[T]) {
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(values));
    }

    /// Does `work` now. The future says whether the device accepted all of it.
    pub(super) fn watch<T>(&self, work: impl FnOnce() -> T) -> (T, LocalFuture<()>) {
        let mut scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
            .map(|filter| self.device.push_error_scope(filter));
        let made = work();
        scopes.reverse();
        let outcomes = scopes.map(|scope| scope.pop());
        let accepted = async move {
            for outcome in outcomes {
                outcome.await.map_or(Ok(()), |error| Err(Error::model(error)))?;
            }
            Ok(())
        };
        (made, Box::pin(accepted))
    }
}

/// Dropping wgpu's handles would leave the memory to JavaScript's collector.
impl Drop for Gpu {
    fn drop(&mut self) {
        self.device.destroy();
    }
}

/// Waits for what was submitted, and consumes a `readable` buffer. Fails if the device is lost.
pub(super) fn read_back(buffer: Buffer) -> impl Future<Output = Result<Vec<f32>>> {
    let (sender, mapped) = oneshot::channel();
    buffer.map_async(wgpu::MapMode::Read, .., |outcome| drop(sender.send(outcome)));
    async move {
        mapped.await.map_err(Error::model)?.map_err(Error::model)?;
        let bytes = buffer.get_mapped_range(..).map_err(Error::model)?;
        let values = bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect();
        drop(bytes);
        buffer.destroy();
        Ok(values)
    }
}
